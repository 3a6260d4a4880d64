//! Entry points, and the variables through which stages talk to each other.

use super::{BuiltIn, Decoration, ExecutionMode, VariableId};
use crate::{FunctionId, Layout, Span};

/// A stage of a pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Stage {
    Vertex,
    Hull,
    Domain,
    Geometry,
    Pixel,
    Compute,
    Amplification,
    Mesh,
    RayGeneration,
    Intersection,
    AnyHit,
    ClosestHit,
    Miss,
    Callable,
}

/// A function that a pipeline can run.
#[derive(Clone, Debug, PartialEq)]
pub struct EntryPoint {
    /// Its name in the source.
    pub name: String,
    /// Its stage.
    pub stage: Stage,
    /// Its code, with no parameters or results: it loads its inputs and stores its outputs.
    pub function: FunctionId,
    /// Its declared inputs and outputs, used or not, in the order of declaration. Built-in variables and ray data that
    /// only an intrinsic uses need not be listed.
    pub interface: Vec<VariableId>,
    /// `numthreads`.
    pub local_size: Option<[Extent; 3]>,
    /// `WaveSize`.
    pub wave_size: Option<u32>,
    /// Its other modes, with their literal operands. The back end adds `OriginUpperLeft` and `DepthReplacing`.
    pub modes: Vec<(ExecutionMode, Vec<u32>)>,
    /// Its declaration.
    pub span: Span,
}

/// The size of a work-group in one dimension.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// This number.
    Fixed(u32),
    /// The specialisation constant with this index.
    Constant(u32),
}

/// A variable that is shared with the pipeline or another stage.
#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    /// Its path in the source, such as `input.color`.
    pub name: String,
    /// Where it lives.
    pub storage: Storage,
    /// Its type, with the outer array if it is [`VariableAttributes::arrayed`]. A built-in variable has exactly the type
    /// that Vulkan gives it, `Bool` included; all clip distances are one array.
    pub layout: Layout,
    /// What the source says about it.
    pub attributes: VariableAttributes,
    /// Its declaration.
    pub span: Span,
}

/// Where an interface variable lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Storage {
    Input,
    Output,
    RayPayload,
    IncomingRayPayload,
    HitAttribute,
    CallableData,
    IncomingCallableData,
    /// What an amplification shader hands to a mesh shader.
    TaskPayload,
}

/// What the source says about an interface variable.
#[derive(Clone, Debug, Default, PartialEq)]
#[allow(missing_docs)]
pub struct VariableAttributes {
    /// Its semantic as written, with its index: `TEXCOORD3`. `SV_Target2` has location 2.
    pub semantic: Option<String>,
    pub builtin: Option<BuiltIn>,
    /// `vk::location`.
    pub location: Option<u32>,
    /// `vk::index`.
    pub index: Option<u32>,
    /// Whether its outermost array is over vertices or primitives, and so takes no further locations.
    pub arrayed: bool,
    pub patch: bool,
    pub per_primitive: bool,
    /// Whether a pixel shader reads it at each of the three vertices.
    pub per_vertex: bool,
    /// The back end sets it for a pixel shader's integer and 64-bit inputs, and drops qualifiers that a stage forbids.
    pub flat: bool,
    pub no_perspective: bool,
    pub centroid: bool,
    pub sample: bool,
    pub invariant: bool,
    /// The geometry stream of an output.
    pub stream: Option<u32>,
    /// `vk::ext_decorate`.
    pub decorations: Vec<Decoration>,
}
