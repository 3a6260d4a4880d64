//! What a host binds to a shader: textures, samplers, buffers and constants.

use super::{Decoration, ImageFormat, ResourceId};
use crate::{Layout, Scalar, Span};

/// The type of an opaque object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Handle {
    /// A texture, a typed buffer or a subpass input.
    Texture(Texture),
    /// A texture with its own sampler, such as `sampler2D`. Texture operations take it in the place of both.
    Combined(Texture),
    /// A sampler.
    Sampler {
        /// Whether it is declared for depth comparison.
        comparison: bool,
    },
    /// A buffer that is reached through pointers.
    Buffer(Buffer),
    /// A ray-tracing acceleration structure.
    AccelerationStructure,
    /// A ray query. It is never a value: operations take a pointer to the slot that holds it.
    RayQuery,
    /// A value of the type that one of [`Shaders::instructions`](super::Shaders::instructions) declares.
    Stated(u32),
}

/// The type of a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct Texture {
    pub dimension: Dimension,
    pub arrayed: bool,
    pub multisampled: bool,
    /// Whether it is a storage image, such as `RWTexture2D`.
    pub writable: bool,
    /// The type of a texel's components, as declared.
    pub scalar: Scalar,
    pub signed: bool,
    /// The number of components, as declared.
    pub components: u8,
    /// The format that the source states. Otherwise the back end derives it from the declared texel.
    pub format: Option<ImageFormat>,
    /// Whether its components are declared as `half` or a `min16` type, though they have 32 bits.
    pub narrow: bool,
    /// Whether its type says that it is no depth image, and does not leave that open.
    pub colour: bool,
}

/// The shape of a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Dimension {
    D1,
    D2,
    D3,
    Cube,
    Buffer,
    Subpass,
}

/// The type of a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Buffer {
    /// How the host supplies it.
    pub kind: BufferKind,
    /// Its contents: a struct, or for structured and byte-address buffers an array of no fixed length.
    pub contents: Layout,
}

/// How the host supplies a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BufferKind {
    /// `cbuffer`, `ConstantBuffer`, and the block of loose globals.
    Uniform,
    /// `StructuredBuffer`, `ByteAddressBuffer`, `tbuffer` and `TextureBuffer`.
    ReadOnly,
    /// Their writable kinds, and append and consume buffers.
    ReadWrite,
    /// Push constants, which have no binding.
    PushConstant,
    /// A shader record, which has no binding.
    ShaderRecord,
}

/// A global that the host binds.
#[derive(Clone, Debug, PartialEq)]
pub struct Resource {
    /// Its name in the source. The block of loose globals is `$Globals`; a member of a struct is `outer.member`.
    pub name: String,
    /// Its type, or that of its elements.
    pub handle: Handle,
    /// Whether it is an array. One of several dimensions is flattened.
    pub count: Count,
    /// What the source says about it.
    pub attributes: ResourceAttributes,
    /// Its declaration.
    pub span: Span,
}

/// How many objects a resource stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Count {
    /// One.
    One,
    /// An array.
    Array(u32),
    /// An array of no fixed length.
    Unbounded,
    /// A descriptor heap, seen as an unbounded array of one type. All of one heap share a binding.
    Heap,
}

/// What the source says about a resource.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ResourceAttributes {
    /// The letter, in lower case, and the number of `register(t3)`.
    pub register: Option<(char, u32)>,
    /// The number of `register(space1)`.
    pub space: Option<u32>,
    /// The first argument of `vk::binding`.
    pub binding: Option<u32>,
    /// The second argument of `vk::binding`.
    pub set: Option<u32>,
    /// Whether it has a counter, used or not, as append and consume buffers do. Others get one by using it.
    pub counter: bool,
    /// `vk::counter_binding`.
    pub counter_binding: Option<u32>,
    /// `vk::input_attachment_index`.
    pub input_attachment: Option<u32>,
    /// `vk::combinedImageSampler`: the texture and the sampler with one binding are one descriptor.
    pub combined: bool,
    /// `globallycoherent`.
    pub coherent: bool,
    /// Whether it is rasterizer-ordered.
    pub ordered: bool,
    /// Whether it is a `cbuffer` or `tbuffer`, whose members are globals in the source.
    pub anonymous: bool,
    /// If it is a member of a global struct, the first resource in that global.
    pub part_of: Option<ResourceId>,
    /// `vk::ext_decorate`.
    pub decorations: Vec<Decoration>,
}

/// A scalar that the host may replace when it creates a pipeline.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SpecializationConstant {
    /// Its name in the source.
    pub name: String,
    /// The number by which the host names it.
    pub id: u32,
    /// Its type, which may be `Bool`.
    pub scalar: Scalar,
    /// Whether it is a signed integer.
    pub signed: bool,
    /// The bits of its default value.
    pub default: u64,
}
