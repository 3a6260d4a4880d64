//! A kernel on a device.

use std::io::Write;

use abreast_ir::shader::Handle;
use abreast_ir::{DataType, ImageAccess, ImageOp, Op, Parameter, ParameterKind, Scalar, Texel};
use abreast_runtime as runtime;
use smallvec::SmallVec;

use crate::{Argument, Bytes, Channel, Error, ErrorKind, Image, Local, Null, Profile, Range, Result, Sampler};

/// A kernel on a device. Clones share its code, and many threads may launch it at once.
#[derive(Clone)]
pub struct Kernel(pub(crate) runtime::Kernel);

impl Kernel {
    /// Runs the kernel to its end, with one argument for each parameter. What it prints goes to standard output.
    ///
    /// Out of range, a read gives zero and a write is dropped. In OpenCL C a dropped write is also an error.
    pub fn launch(&self, range: impl Into<Range>, arguments: &[&dyn Argument]) -> Result<()> {
        let mut printed = Vec::new();
        let result = self.launch_capturing(range, arguments, &mut printed);
        if !printed.is_empty() {
            // As with C's `printf`, a closed standard output does not fail the work.
            let _ = std::io::stdout().write_all(&printed);
        }
        result
    }

    /// As [`Self::launch`], but what the kernel prints is appended to `printed`.
    pub fn launch_capturing(
        &self,
        range: impl Into<Range>,
        arguments: &[&dyn Argument],
        printed: &mut Vec<u8>,
    ) -> Result<()> {
        self.with_arguments(arguments, |arguments| self.0.launch(arguments, &range.into().0, printed))
    }

    /// Makes the code for this launch now, so that the launch itself only runs it.
    pub fn prepare(&self, range: impl Into<Range>, arguments: &[&dyn Argument]) -> Result<()> {
        self.with_arguments(arguments, |arguments| self.0.generate(arguments, &range.into().0))
    }

    fn with_arguments<T>(
        &self,
        arguments: &[&dyn Argument],
        work: impl FnOnce(&[runtime::Argument<'_>]) -> runtime::Result<T>,
    ) -> Result<T> {
        let mut passed: SmallVec<[_; 12]> = arguments.iter().map(|argument| argument.passed()).collect();
        for (passed, parameter) in passed.iter_mut().zip(self.parameters()) {
            if let Some(given) = passed.mismatch(parameter) {
                let (Parameter { name, type_name, .. }, kernel) = (parameter, self.name());
                let message = format!("the parameter `{name}` (`{type_name}`) of `{kernel}` cannot take `{given}`");
                return Err(Error::new(ErrorKind::Invalid, message));
            }
            passed.pad_for(parameter);
        }
        Ok(work(&passed.iter().map(|passed| passed.argument()).collect::<SmallVec<[_; 12]>>())?)
    }

    /// Its launches so far, and the time that they and its compiling took.
    pub fn profile(&self) -> Profile {
        self.0.profile()
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.0.signature().name
    }

    /// Its parameters; for HLSL, the resources that it uses.
    pub fn parameters(&self) -> &[Parameter] {
        &self.0.signature().parameters
    }

    /// The local size that its source demands, by `reqd_work_group_size` or `numthreads`.
    pub fn required_local_size(&self) -> Option<[usize; 3]> {
        Some(self.0.signature().required_local_size?.map(|size| size as usize))
    }

    /// The texel that suits an image parameter. OpenCL C does not declare one, so there it is four components of the
    /// type that the kernel first reads or, for a write-only image, writes.
    pub fn texel_type(&self, parameter: &Parameter) -> DataType {
        let module = self.0.compiled().executable().module();
        if let Some(texel) = self.declared_texel(parameter) {
            return texel;
        }
        let writes = matches!(parameter.kind, ParameterKind::Image(_, ImageAccess::Write));
        let (mut reached, mut next, mut found) = (vec![self.0.signature().function], 0, None);
        while let (Some(&id), None) = (reached.get(next), found) {
            let function = &module.functions[id];
            function.walk(function.body, &mut |instruction| match function.op(instruction) {
                Op::Call(callee) if !reached.contains(&callee) => reached.push(callee),
                Op::Image(ImageOp::Read(_, texel)) if !writes => found = found.or(Some(texel)),
                Op::Image(ImageOp::Write(_, texel)) if writes => found = found.or(Some(texel)),
                _ => {}
            });
            next += 1;
        }
        let scalar = if matches!(found, Some(Texel::Signed | Texel::Unsigned)) { Scalar::I32 } else { Scalar::F32 };
        DataType::Numbers { scalar, signed: found == Some(Texel::Signed), count: 4, size: 16 }
    }

    /// The texel of an HLSL texture. No image has three channels.
    fn declared_texel(&self, parameter: &Parameter) -> Option<DataType> {
        let index = self.parameters().iter().position(|other| other.name == parameter.name)?;
        let (handle, ..) = self.0.compiled().executable().shader()?.descriptors().nth(index)?;
        let (Handle::Texture(texture) | Handle::Combined(texture)) = handle else { return None };
        let (scalar, count) = (
            if texture.scalar == Scalar::Bool { Scalar::I32 } else { texture.scalar },
            texture.components.next_power_of_two(),
        );
        Some(DataType::Numbers {
            scalar,
            signed: texture.signed && scalar.is_integer(),
            count,
            size: scalar.size() * u32::from(count),
        })
    }

    /// Its optimised intermediate representation, for people to read.
    pub fn ir(&self) -> Result<String> {
        Ok(self.0.compiled().flat()?.text()?)
    }

    /// The device's code for a launch over `range`, as assembly text. Images are taken to be RGBA floats.
    pub fn listing(&self, range: impl Into<Range>) -> Result<String> {
        let size = |parameter: &Parameter| if let ParameterKind::Value(ty) = &parameter.kind { ty.size() } else { 0 };
        let zeros = vec![0; self.parameters().iter().map(size).max().unwrap_or(0) as usize];
        let stand_in = |parameter: &Parameter| -> Result<Box<dyn Argument + '_>> {
            Ok(match &parameter.kind {
                ParameterKind::Value(ty) => Box::new(Bytes(&zeros[..ty.size() as usize])),
                ParameterKind::Global(_) | ParameterKind::Constant(_) => Box::new(Null),
                ParameterKind::Local(ty) => Box::new(Local(ty.size() as usize)),
                &ParameterKind::Image(shape, _) => {
                    Box::new(Image::zeros(shape, &[1; 3][..Image::rank(shape)], 4, Channel::F32)?)
                }
                ParameterKind::Sampler => Box::new(Sampler::default()),
            })
        };
        let stand_ins = self.parameters().iter().map(stand_in).collect::<Result<Vec<_>>>()?;
        let arguments: Vec<_> = stand_ins.iter().map(|argument| &**argument).collect();
        self.with_arguments(&arguments, |arguments| self.0.listing(arguments, &range.into().0))
    }
}

impl std::fmt::Debug for Kernel {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Kernel({} on {})", self.name(), self.0.device().info().id)
    }
}
