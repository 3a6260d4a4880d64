//! What a kernel says about its sub-groups. Their size is fixed when it is built, and is the same on every device.

use std::ffi::c_void;

use abreast_compile::SUB_GROUP_SIZE;
use opencl_sys::*;

use crate::device::Device;
use crate::ffi::{Handle, In, Info, Maybe, Out, Result};
use crate::kernel::Kernel;

/// The sizes in a range of one to three dimensions that takes `bytes`.
fn dimensions(bytes: usize) -> Result<usize> {
    (1..=3).find(|count| count * size_of::<usize>() == bytes).ok_or(CL_INVALID_VALUE)
}

pub fn info(
    kernel: Handle<Kernel>,
    device: Maybe<Device>,
    name: cl_kernel_sub_group_info,
    input_size: usize,
    input: In<c_void>,
    room: usize,
    value: Out<c_void>,
    size: Out<usize>,
) -> Result {
    let runner = kernel.runner_on(device)?;
    let (signature, input) = (runner.kernel.signature(), input.cast::<usize>());
    let lanes = signature.wave_size.unwrap_or(SUB_GROUP_SIZE) as usize;
    let local_size = || input.slice(dimensions(input_size)?).ok_or(CL_INVALID_VALUE);
    let items = |sizes: &[usize]| sizes.iter().fold(1usize, |items, &side| items.saturating_mul(side));
    let answer: Info = match name {
        CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE => local_size().map(|_| lanes)?.into(),
        CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE => items(local_size()?).div_ceil(lanes).into(),
        CL_KERNEL_MAX_NUM_SUB_GROUPS => kernel.largest_group(runner)?.div_ceil(lanes).into(),
        CL_KERNEL_COMPILE_NUM_SUB_GROUPS => 0usize.into(),
        CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL => (signature.wave_size.unwrap_or(0) as usize).into(),
        CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT => {
            let &[count] = local_size()? else { return Err(CL_INVALID_VALUE) };
            let shape = signature.required_local_size.map(|size| size.map(|side| side as usize));
            let shape = shape.unwrap_or([count.saturating_mul(lanes), 1, 1]);
            // The room for the answer tells its dimensions. It is all zeros if no such group can be launched.
            let given = &shape[..if value.is_null() { 3 } else { dimensions(room)? }];
            let fits = (1..=kernel.largest_group(runner)?).contains(&items(&shape)) && items(given) == items(&shape);
            Info::list(if fits && items(given).div_ceil(lanes) == count { given } else { &[0; 3][..given.len()] })
        }
        _ => return Err(CL_INVALID_VALUE),
    };
    answer.answer(room, value, size)
}
