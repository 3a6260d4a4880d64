//! What a host needs to know about a kernel in order to launch it.

use crate::{FunctionId, Scalar, Span};

/// A function that a host can launch.
#[derive(Clone, Debug, PartialEq)]
pub struct Kernel {
    /// Its name in the source.
    pub name: String,
    /// Its code, with one parameter for each of `parameters` and no results.
    pub function: FunctionId,
    /// Its parameters.
    pub parameters: Vec<Parameter>,
    /// The local size that the source demands.
    pub required_local_size: Option<[u32; 3]>,
    /// The number of lanes in a wave, a power of two from 4 to 64, if it uses wave operations.
    pub wave_size: Option<u32>,
    /// Whether a write out of range fails the launch, as in OpenCL C, or is only dropped, as in HLSL.
    pub faults_on_dropped_write: bool,
    /// Whether the local size need not divide the global size, so that the last groups are short.
    pub allows_short_groups: bool,
    /// Its attributes, as `CL_KERNEL_ATTRIBUTES` spells them.
    pub attributes: String,
    /// Its declaration.
    pub span: Span,
}

/// A parameter of a kernel.
#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    /// Its name in the source.
    pub name: String,
    /// Its type, as `CL_KERNEL_ARG_TYPE_NAME` spells it.
    pub type_name: String,
    /// What it takes.
    pub kind: ParameterKind,
    /// The qualifiers of what it points to.
    pub qualifiers: Qualifiers,
}

/// What a parameter takes, and how the kernel's function receives it.
#[derive(Clone, Debug, PartialEq)]
pub enum ParameterKind {
    /// A scalar or a vector, received as such; or a struct, received as a constant pointer to its bytes.
    Value(DataType),
    /// A buffer of these elements, received as a global pointer.
    Global(DataType),
    /// A buffer of these elements, received as a constant pointer.
    Constant(DataType),
    /// An amount of local memory for these elements, received as a local pointer.
    Local(DataType),
    /// An image, received as a global pointer to its texels.
    Image(ImageShape, ImageAccess),
    /// A sampler, received as an `i32` of [bits](crate::shader::sampler).
    Sampler,
}

/// The type of a value or of a buffer's elements, as the host sees it.
#[derive(Clone, Debug, PartialEq)]
pub enum DataType {
    /// A scalar or a vector.
    Numbers {
        /// The type of each component.
        scalar: Scalar,
        /// Whether it is a signed integer.
        signed: bool,
        /// The number of components.
        count: u8,
        /// Its length in bytes, padding included.
        size: u32,
    },
    /// Anything else: a struct, a union, an array, or `void` (of one byte).
    Bytes {
        /// Its length in bytes.
        size: u32,
        /// The parts that a host may set by name. An array lists its first elements, as `0`, `1` and so on; the rest
        /// follow at the same distance.
        members: Vec<Member>,
    },
}

impl DataType {
    /// Its length in bytes.
    pub fn size(&self) -> u32 {
        let (Self::Numbers { size, .. } | Self::Bytes { size, .. }) = self;
        *size
    }
}

/// A named part of a [`DataType`].
#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    /// Its name in the source.
    pub name: String,
    /// Its type.
    pub ty: DataType,
    /// Its distance in bytes from the start.
    pub offset: u32,
}

/// The C qualifiers of a pointer parameter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Qualifiers {
    pub constant: bool,
    pub restrict: bool,
    pub volatile: bool,
}

/// The dimensions of an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum ImageShape {
    D1,
    D1Array,
    Buffer,
    D2,
    D2Array,
    D3,
}

/// What a kernel may do with an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum ImageAccess {
    Read,
    Write,
    ReadWrite,
}
