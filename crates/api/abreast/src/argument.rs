//! What can be passed to a kernel, and whether its type suits the parameter.

use std::any::TypeId;

use abreast_ir::{DataType, Parameter, ParameterKind, Scalar};
use abreast_runtime as runtime;
use smallvec::SmallVec;

use crate::{Buffer, Image, Pod, Sampler};

/// What can be passed to a kernel: a number, an array of numbers for a vector, a [`Buffer`], an [`Image`], a
/// [`Sampler`], [`Bytes`], [`Local`] or [`Null`].
///
/// Numbers, and buffers of numbers, must have the parameter's width and be floats or integers as it is; their sign
/// may differ. A `Buffer<u8>`, or a buffer of any other type, is taken as plain bytes.
pub trait Argument {
    #[doc(hidden)]
    fn passed(&self) -> Passed<'_>;
}

/// An argument, and the type of its numbers if that is known. No other crate can make one.
pub struct Passed<'a> {
    form: Form<'a>,
    scalar: Option<(Scalar, &'static str)>,
}

enum Form<'a> {
    Borrowed(runtime::Argument<'a>),
    Owned(SmallVec<[u8; 32]>),
}

impl<'a> Passed<'a> {
    fn untyped(argument: runtime::Argument<'a>) -> Self {
        Self { form: Form::Borrowed(argument), scalar: None }
    }

    fn sampler(bits: u32) -> Self {
        Self { form: Form::Owned(SmallVec::from_slice(&bits.to_le_bytes())), scalar: None }
    }

    pub(crate) fn argument(&self) -> runtime::Argument<'_> {
        match &self.form {
            Form::Borrowed(argument) => *argument,
            Form::Owned(bytes) => runtime::Argument::Value(bytes),
        }
    }

    /// The name of its numbers' type, if the parameter has another.
    pub(crate) fn mismatch(&self, parameter: &Parameter) -> Option<&'static str> {
        let (given, name) = self.scalar?;
        let wanted = match (&parameter.kind, self.argument()) {
            (ParameterKind::Value(ty), runtime::Argument::Value(_)) => ty,
            (ParameterKind::Global(ty) | ParameterKind::Constant(ty), runtime::Argument::Buffer(_)) => ty,
            _ => return None,
        };
        let DataType::Numbers { scalar, .. } = *wanted else { return None };
        // Rust has no type for the first two.
        let suits = matches!((scalar, given), (Scalar::F16, Scalar::I16) | (Scalar::Bool, Scalar::I32));
        (scalar != given && !suits).then_some(name)
    }
}

/// The bytes of a struct that is passed by value.
#[derive(Clone, Copy, Debug)]
pub struct Bytes<'a>(pub &'a [u8]);

/// This many bytes of local memory for each group.
#[derive(Clone, Copy, Debug)]
pub struct Local(pub usize);

/// A null pointer, for a buffer parameter.
#[derive(Clone, Copy, Debug)]
pub struct Null;

macro_rules! numbers {
    ($($number:ty: $scalar:ident,)*) => {
        $(
            impl Argument for $number {
                fn passed(&self) -> Passed<'_> {
                    let form = Form::Borrowed(runtime::Argument::Value(bytemuck::bytes_of(self)));
                    Passed { form, scalar: Some((Scalar::$scalar, stringify!($number))) }
                }
            }

            impl<const N: usize> Argument for [$number; N] {
                fn passed(&self) -> Passed<'_> {
                    let form = Form::Borrowed(runtime::Argument::Value(bytemuck::cast_slice(self)));
                    Passed { form, scalar: Some((Scalar::$scalar, stringify!($number))) }
                }
            }
        )*

        fn scalar_of<T: 'static>() -> Option<(Scalar, &'static str)> {
            $(if TypeId::of::<T>() == TypeId::of::<$number>() {
                return Some((Scalar::$scalar, stringify!($number)));
            })*
            None
        }
    };
}

numbers! { i8: I8, u8: I8, i16: I16, u16: I16, i32: I32, u32: I32, i64: I64, u64: I64, f32: F32, f64: F64, }

impl Passed<'_> {
    /// Gives three numbers the padding that OpenCL C's vectors of three have.
    pub(crate) fn pad_for(&mut self, parameter: &Parameter) {
        if let ParameterKind::Value(DataType::Numbers { scalar, count: 3, size, .. }) = parameter.kind
            && let Form::Borrowed(runtime::Argument::Value(bytes)) = self.form
            && bytes.len() == 3 * scalar.size() as usize
        {
            let mut padded = SmallVec::from_slice(bytes);
            padded.resize(size as usize, 0);
            self.form = Form::Owned(padded);
        }
    }
}

impl<T: Pod> Argument for Buffer<T> {
    fn passed(&self) -> Passed<'_> {
        let scalar = scalar_of::<T>().filter(|&(_, name)| name != "u8");
        Passed { form: Form::Borrowed(runtime::Argument::Buffer(&self.bytes)), scalar }
    }
}

impl Argument for Image {
    fn passed(&self) -> Passed<'_> {
        Passed::untyped(runtime::Argument::Image(&self.texels().bytes, &self.description))
    }
}

impl Argument for Sampler {
    fn passed(&self) -> Passed<'_> {
        Passed::sampler(self.bits())
    }
}

impl Argument for crate::ComparisonSampler {
    fn passed(&self) -> Passed<'_> {
        Passed::sampler(self.bits())
    }
}

impl Argument for Bytes<'_> {
    fn passed(&self) -> Passed<'_> {
        Passed::untyped(runtime::Argument::Value(self.0))
    }
}

impl Argument for Local {
    fn passed(&self) -> Passed<'_> {
        Passed::untyped(runtime::Argument::Local(self.0 as u64))
    }
}

impl Argument for Null {
    fn passed(&self) -> Passed<'_> {
        Passed::untyped(runtime::Argument::Null)
    }
}
