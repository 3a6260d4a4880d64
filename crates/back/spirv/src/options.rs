//! What the caller can choose about the SPIR-V.

use std::fmt;

/// A version of SPIR-V.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum Version {
    V1_0,
    V1_1,
    V1_2,
    V1_3,
    V1_4,
    V1_5,
    V1_6,
}

impl Version {
    /// The version that a name such as `vulkan1.2`, `vulkan1.1spirv1.4` or `spv1.5` stands for.
    pub fn from_name(name: &str) -> Option<Self> {
        use Version::*;
        Some(match name {
            "vulkan" | "vulkan1.0" => V1_0,
            "vulkan1.1" => V1_3,
            "vulkan1.1spirv1.4" | "vulkan1.1spv1.4" => V1_4,
            "vulkan1.2" => V1_5,
            "vulkan1.3" | "vulkan1.4" => V1_6,
            _ => {
                let minor = ["spv1.", "spirv1.", "universal1."].iter().find_map(|prefix| name.strip_prefix(prefix))?;
                *[V1_0, V1_1, V1_2, V1_3, V1_4, V1_5, V1_6].get(minor.parse::<usize>().ok()?)?
            }
        })
    }

    /// The name of the first Vulkan environment that takes it.
    pub fn environment(self) -> &'static str {
        match self {
            Self::V1_0 => "vulkan1.0",
            Self::V1_1 | Self::V1_2 | Self::V1_3 => "vulkan1.1",
            Self::V1_4 | Self::V1_5 => "vulkan1.2",
            Self::V1_6 => "vulkan1.3",
        }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "1.{}", *self as u32)
    }
}

/// Whose names, bindings and locations to follow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Convention {
    /// Those of DXC.
    #[default]
    Dxc,
    /// Those of glslang and glslc.
    Glslang,
}

/// What the caller can choose.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// The version to write. Without one, it is the lowest that has all that the shader uses.
    pub version: Option<Version>,
    /// Whether a later version is written where the shader needs one, though one is given.
    pub may_raise_version: bool,
    /// The greatest bound on ids, if it is not the one that SPIR-V guarantees.
    pub id_limit: Option<u32>,
    /// Whose interface to give.
    pub convention: Convention,
    /// How resources get their bindings.
    pub bindings: BindingOptions,
    /// The entry point's name in SPIR-V, if not its name in the source.
    pub entry_name: Option<String>,
    /// What to record for a debugger.
    pub debug: DebugOptions,
    /// The shader model to state, if not 6.0.
    pub shader_model: Option<(u32, u32)>,
    /// Whether to leave out the names of variables, types and members.
    pub strip_names: bool,
    /// Whether to record semantics and counters in `SPV_GOOGLE_hlsl_functionality1` decorations.
    pub semantics: bool,
    /// Whether to declare resources that are not used.
    pub preserve_bindings: bool,
    /// Whether to declare inputs that are not used.
    pub preserve_interface: bool,
    /// Whether to give locations in the alphabetical order of semantics.
    pub alphabetical_locations: bool,
    /// Whether variables between stages share locations. None of them may then be a matrix.
    pub packed_locations: bool,
    /// Whether to negate the y of the position that is written.
    pub invert_y: bool,
    /// Whether a pixel shader's position has Direct3D's w, the reciprocal of Vulkan's.
    pub direct3d_position_w: bool,
    /// Whether `SV_InstanceID` counts from the draw's first instance.
    pub subtract_base_instance: bool,
    /// Whether `SV_VertexID` counts from the draw's first vertex.
    pub subtract_base_vertex: bool,
    /// Whether storage images have no format, unless the source states one or uses atomics on them.
    pub unknown_image_formats: bool,
    /// Whether every texture is a combined image and sampler, and samplers are dropped.
    pub combine_samplers: bool,
    /// Whether each element of an array of resources is a resource with a binding of its own.
    pub flatten_resource_arrays: bool,
    /// Whether `discard` demotes to a helper invocation, as it always does from SPIR-V 1.6.
    pub demote: bool,
    /// Whether all arithmetic is `precise`, and keeps signed zeros, infinities and NaNs.
    pub strict_floats: bool,
    /// Whether `min` and `max` may assume that no operand is a NaN.
    pub finite_floats: bool,
    /// What must become of denormal 32-bit floats, if that is not left to the device.
    pub denormals: Option<Denormals>,
    /// Whether to use the Vulkan memory model, as a module also does if the source asks for its capability.
    pub vulkan_memory_model: bool,
    /// Whether the quads of a compute shader are made by renumbering its threads, which needs no extension.
    pub renumbers_quads: bool,
    /// Whether entry points ask for maximal reconvergence.
    pub maximal_reconvergence: bool,
    /// The extensions that the module may use, if not all. `KHR` stands for all of Khronos's.
    pub allowed_extensions: Option<Vec<String>>,
}

/// What to record for a debugger.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DebugOptions {
    /// The names of the source files.
    pub files: bool,
    /// Their text.
    pub source: bool,
    /// The line of each instruction.
    pub lines: bool,
    /// Functions, blocks, variables and their types, in `NonSemantic.Shader.DebugInfo.100`.
    pub scopes: bool,
    /// The flags that the shader was compiled with, by which a debugger can compile it again.
    pub flags: Option<String>,
}

impl DebugOptions {
    /// The files, their text and the line of each instruction.
    pub fn lines() -> Self {
        Self { files: true, source: true, lines: true, ..Self::default() }
    }

    /// Scopes, variables and lines, with the text of the files if `source`.
    pub fn scopes(source: bool) -> Self {
        Self { source, scopes: true, ..Self::lines() }
    }
}

/// What becomes of denormal floats.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Denormals {
    Preserved,
    Flushed,
}

/// A place in the descriptor sets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct Slot {
    pub set: u32,
    pub binding: u32,
}

/// How resources get their bindings.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct BindingOptions {
    /// What is added to register numbers. The last shift that fits a resource counts.
    pub shifts: Vec<Shift>,
    /// The set of resources that name none.
    pub default_set: u32,
    /// With DXC's convention, whether shifts also apply to resources with no register. With glslang's, whether such
    /// resources get bindings of their own, and not all 0.
    pub automatic: bool,
    /// With glslang's convention, whether resources are classed by register letter, as DXC always does.
    pub by_register_class: bool,
    /// Slots for registers, each named by its letter, number and space.
    pub registers: Vec<((char, u32, u32), Slot)>,
    /// Slots for resources by name, such as `$Globals`.
    pub named: Vec<(String, Slot)>,
    /// Slots for the descriptor heaps.
    pub heaps: Vec<(Heap, Slot)>,
}

/// A number to add to the registers of one class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shift {
    /// The class.
    pub class: ResourceClass,
    /// The space that it applies in, if not all.
    pub space: Option<u32>,
    /// The number.
    pub by: u32,
}

/// The resources that a shift applies to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResourceClass {
    /// Registers `b`.
    ConstantBuffer,
    /// Registers `t`.
    Texture,
    /// Registers `s`.
    Sampler,
    /// Registers `u`.
    UnorderedAccess,
    /// Writable textures, as glslang classes them.
    Image,
    /// Structured and byte-address buffers, as glslang classes them.
    StorageBuffer,
}

/// A descriptor heap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Heap {
    Resource,
    Sampler,
    Counter,
}
