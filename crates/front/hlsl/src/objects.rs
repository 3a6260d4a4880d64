//! The built-in types that are not numbers, and their names.

use crate::types::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    Read,
    Write,
    /// Writable, in rasteriser order.
    Ordered,
    Append,
    Consume,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dimension {
    One,
    Two,
    Three,
    Cube,
    Buffer,
    Subpass,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Texture {
    pub dimension: Dimension,
    pub arrayed: bool,
    pub multisampled: bool,
    pub access: Access,
    /// Whether it carries its own sampler.
    pub combined: bool,
}

impl Texture {
    /// The components of a position within one layer.
    pub fn axes(self) -> u8 {
        match self.dimension {
            Dimension::One | Dimension::Buffer => 1,
            Dimension::Two | Dimension::Subpass => 2,
            Dimension::Three | Dimension::Cube => 3,
        }
    }

    /// The components of a coordinate.
    pub fn coordinates(self) -> u8 {
        self.axes() + u8::from(self.arrayed)
    }

    /// The components of the size.
    pub fn extents(self) -> u8 {
        self.coordinates() - u8::from(self.dimension == Dimension::Cube)
    }

    pub fn has_levels(self) -> bool {
        self.access == Access::Read
            && !self.multisampled
            && !matches!(self.dimension, Dimension::Buffer | Dimension::Subpass)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ObjectKind {
    Texture(Texture),
    Sampler {
        comparison: bool,
    },
    Structured(Access),
    Bytes(Access),
    ConstantBuffer,
    TextureBuffer,
    AccelerationStructure,
    RayQuery,
    /// A geometry shader's output, with the number of vertices in a primitive.
    Stream(u8),
    /// `vk::BufferPointer`.
    Pointer,
    /// A type of inline SPIR-V.
    Stated,
    /// `ResourceDescriptorHeap` or `SamplerDescriptorHeap`.
    Heap {
        samplers: bool,
    },
    /// An entry of a heap, until a conversion gives it a type.
    HeapEntry {
        samplers: bool,
    },
}

impl ObjectKind {
    /// Whether a global of this kind is bound by the host.
    pub fn is_resource(self) -> bool {
        use ObjectKind::*;
        !matches!(self, RayQuery | Stream(_) | Pointer | Stated | Heap { .. } | HeapEntry { .. })
    }

    /// The kind of a built-in type's name, without any `vk::`.
    pub fn from_name(name: &str) -> Option<ObjectKind> {
        if let Some(entry) = OBJECT_NAMES.iter().find(|entry| entry.0 == name) {
            return Some(entry.1);
        }
        let (rest, access, combined) =
            ACCESS_PREFIXES.iter().find_map(|entry| Some((name.strip_prefix(entry.0)?, entry.1, entry.2)))?;
        match rest {
            "StructuredBuffer" if !combined => return Some(ObjectKind::Structured(access)),
            "ByteAddressBuffer" if !combined => return Some(ObjectKind::Bytes(access)),
            _ => {}
        }
        let &(_, dimension, arrayed, multisampled) = TEXTURE_NAMES.iter().find(|entry| entry.0 == rest)?;
        let texture = Texture { dimension, arrayed, multisampled, access, combined };
        let plain = access == Access::Read && !combined;
        let exists = match dimension {
            Dimension::Subpass => plain,
            Dimension::Buffer => !combined,
            Dimension::Cube => access == Access::Read,
            _ => true,
        };
        exists.then_some(ObjectKind::Texture(texture))
    }

    pub fn name(self) -> String {
        if let Some(entry) = OBJECT_NAMES.iter().find(|entry| entry.1 == self) {
            return entry.0.into();
        }
        let (rest, access, combined) = match self {
            ObjectKind::Structured(access) => ("StructuredBuffer", access, false),
            ObjectKind::Bytes(access) => ("ByteAddressBuffer", access, false),
            ObjectKind::Texture(Texture { dimension, arrayed, multisampled, access, combined }) => {
                let entry = TEXTURE_NAMES.iter().find(|e| (e.1, e.2, e.3) == (dimension, arrayed, multisampled));
                (entry.map_or("", |entry| entry.0), access, combined)
            }
            ObjectKind::Heap { .. } => return "descriptor heap".into(),
            _ => return "descriptor heap entry".into(),
        };
        let prefix = ACCESS_PREFIXES.iter().find(|entry| (entry.1, entry.2) == (access, combined));
        format!("{}{rest}", prefix.map_or("", |entry| entry.0))
    }
}

const OBJECT_NAMES: &[(&str, ObjectKind)] = &[
    ("SamplerState", ObjectKind::Sampler { comparison: false }),
    ("sampler", ObjectKind::Sampler { comparison: false }),
    ("SamplerComparisonState", ObjectKind::Sampler { comparison: true }),
    ("AppendStructuredBuffer", ObjectKind::Structured(Access::Append)),
    ("ConsumeStructuredBuffer", ObjectKind::Structured(Access::Consume)),
    ("ConstantBuffer", ObjectKind::ConstantBuffer),
    ("TextureBuffer", ObjectKind::TextureBuffer),
    ("RaytracingAccelerationStructure", ObjectKind::AccelerationStructure),
    ("RayQuery", ObjectKind::RayQuery),
    ("PointStream", ObjectKind::Stream(1)),
    ("LineStream", ObjectKind::Stream(2)),
    ("TriangleStream", ObjectKind::Stream(3)),
    ("BufferPointer", ObjectKind::Pointer),
];

/// A prefix, the access that it gives, and whether the texture carries a sampler.
const ACCESS_PREFIXES: &[(&str, Access, bool)] = &[
    ("RW", Access::Write, false),
    ("RasterizerOrdered", Access::Ordered, false),
    ("Sampled", Access::Read, true),
    ("", Access::Read, false),
];

/// A name, its dimension, and whether it is arrayed and multisampled.
const TEXTURE_NAMES: &[(&str, Dimension, bool, bool)] = &[
    ("Texture2D", Dimension::Two, false, false),
    ("Texture2DArray", Dimension::Two, true, false),
    ("Texture2DMS", Dimension::Two, false, true),
    ("Texture2DMSArray", Dimension::Two, true, true),
    ("Texture1D", Dimension::One, false, false),
    ("Texture1DArray", Dimension::One, true, false),
    ("Texture3D", Dimension::Three, false, false),
    ("TextureCube", Dimension::Cube, false, false),
    ("TextureCubeArray", Dimension::Cube, true, false),
    ("TextureCUBE", Dimension::Cube, false, false),
    ("TextureCUBEArray", Dimension::Cube, true, false),
    ("Buffer", Dimension::Buffer, false, false),
    ("SubpassInput", Dimension::Subpass, false, false),
    ("SubpassInputMS", Dimension::Subpass, false, true),
];

/// A built-in type that is not a number: a resource, a stream, a ray query or a pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Object {
    pub kind: ObjectKind,
    /// `Void` for the kinds that have none.
    pub element: Type,
    /// A ray query's flags, a pointer's alignment, or the number of a stated type.
    pub number: u32,
    /// The order of an element that is a matrix.
    pub row_major: bool,
}

impl Object {
    pub fn plain(kind: ObjectKind, element: Type) -> Object {
        Object { kind, element, number: 0, row_major: false }
    }
}
