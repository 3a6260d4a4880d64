//! Samplers.

use opencl_sys::*;

use crate::context::{Context, pairs};
use crate::ffi::{Class, Handle, In, Info, Object, Result, Shared, require};

pub struct Sampler {
    pub context: Shared<Context>,
    normalized: cl_bool,
    addressing: cl_addressing_mode,
    filter: cl_filter_mode,
    properties: Vec<cl_sampler_properties>,
}

impl Class for Sampler {
    const INVALID: cl_int = CL_INVALID_SAMPLER;
}

impl Sampler {
    /// Its value in a kernel: the `CLK_` constants, which run in the same order as the host's.
    pub fn bits(&self) -> u32 {
        self.normalized | (self.addressing - CL_ADDRESS_NONE) << 1 | 0x10 << (self.filter - CL_FILTER_NEAREST)
    }

    fn checked(self) -> Result<Shared<Self>> {
        let addressing = (CL_ADDRESS_NONE..=CL_ADDRESS_MIRRORED_REPEAT).contains(&self.addressing);
        let filter = matches!(self.filter, CL_FILTER_NEAREST | CL_FILTER_LINEAR);
        require(self.normalized <= CL_TRUE && addressing && filter, CL_INVALID_VALUE)?;
        Ok(Object::new(self))
    }
}

pub fn create(
    context: Handle<Context>,
    normalized: cl_bool,
    addressing: cl_addressing_mode,
    filter: cl_filter_mode,
) -> Result<Shared<Sampler>> {
    Sampler { context: context.keep(), normalized, addressing, filter, properties: Vec::new() }.checked()
}

pub fn create_with_properties(context: Handle<Context>, list: In<cl_sampler_properties>) -> Result<Shared<Sampler>> {
    let (mut normalized, mut addressing, mut filter) = (CL_TRUE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST);
    for (key, value) in pairs(list.properties(), CL_INVALID_VALUE)? {
        let setting = match key.try_into() {
            Ok(CL_SAMPLER_NORMALIZED_COORDS) => &mut normalized,
            Ok(CL_SAMPLER_ADDRESSING_MODE) => &mut addressing,
            Ok(CL_SAMPLER_FILTER_MODE) => &mut filter,
            _ => return Err(CL_INVALID_VALUE),
        };
        *setting = value.try_into().map_err(|_| CL_INVALID_VALUE)?;
    }
    Sampler { context: context.keep(), normalized, addressing, filter, properties: list.properties().to_vec() }
        .checked()
}

pub fn info(sampler: Handle<Sampler>, name: cl_sampler_info) -> Result<Info> {
    Ok(match name {
        CL_SAMPLER_REFERENCE_COUNT => sampler.references().into(),
        CL_SAMPLER_CONTEXT => sampler.context.raw().into(),
        CL_SAMPLER_NORMALIZED_COORDS => sampler.normalized.into(),
        CL_SAMPLER_ADDRESSING_MODE => sampler.addressing.into(),
        CL_SAMPLER_FILTER_MODE => sampler.filter.into(),
        CL_SAMPLER_PROPERTIES => Info::list(&sampler.properties),
        _ => return Err(CL_INVALID_VALUE),
    })
}
