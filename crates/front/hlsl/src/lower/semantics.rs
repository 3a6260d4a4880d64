//! What each system-value semantic means in each stage.

use abreast_ir::shader::{BuiltIn, ExecutionMode, Stage};

use crate::options::Options;
use crate::types::{Scalar, Type};

/// The type that Vulkan gives a built-in variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Number(Type),
    /// An array, of which the source declares the first elements.
    Array(Scalar, u32),
    /// The array in which all clip distances, or all cull distances, lie one after another.
    Distances,
}

#[derive(Clone, Copy, Debug)]
pub struct SystemValue {
    pub builtin: BuiltIn,
    pub form: Form,
    /// Whether there is one for each vertex, in the stages that see several.
    pub per_vertex: bool,
    pub mode: Option<ExecutionMode>,
}

/// Sets of stages, as inputs and as outputs.
mod point {
    use super::Stage::*;
    pub const fn of(stage: super::Stage, is_output: bool) -> u32 {
        1 << (stage as u32 * 2 + is_output as u32)
    }
    pub const VS_IN: u32 = of(Vertex, false);
    pub const HS_IN: u32 = of(Hull, false);
    pub const HS_OUT: u32 = of(Hull, true);
    pub const DS_IN: u32 = of(Domain, false);
    pub const GS_IN: u32 = of(Geometry, false);
    pub const GS_OUT: u32 = of(Geometry, true);
    pub const PS_IN: u32 = of(Pixel, false);
    pub const PS_OUT: u32 = of(Pixel, true);
    pub const MS_OUT: u32 = of(Mesh, true);
    pub const GROUP_IN: u32 = of(Compute, false) | of(Mesh, false) | of(Amplification, false);
    /// The outputs that may feed the rasteriser.
    pub const LAST_OUT: u32 = of(Vertex, true) | of(Domain, true) | GS_OUT | MS_OUT;
    /// Wherever a vertex passes between stages.
    pub const VERTICES: u32 = LAST_OUT | HS_IN | HS_OUT | DS_IN | GS_IN;
    pub const ANY_IN: u32 = 0x5555_5555;
}
use point::*;

const fn number(builtin: BuiltIn, scalar: Scalar, length: u8) -> SystemValue {
    SystemValue { builtin, form: Form::Number(scalar.times(length)), per_vertex: false, mode: None }
}

const fn uint(builtin: BuiltIn) -> SystemValue {
    number(builtin, Scalar::Uint, 1)
}

const fn array(builtin: BuiltIn, scalar: Scalar, length: u32) -> SystemValue {
    SystemValue { form: Form::Array(scalar, length), ..uint(builtin) }
}

const fn of_vertex(builtin: BuiltIn, form: Form) -> SystemValue {
    SystemValue { builtin, form, per_vertex: true, mode: None }
}

const fn depth(mode: Option<ExecutionMode>) -> SystemValue {
    SystemValue { mode, ..number(BuiltIn::FragDepth, Scalar::Float, 1) }
}

const POSITION: SystemValue = of_vertex(BuiltIn::Position, Form::Number(Scalar::Float.times(4)));
const POINT_SIZE: SystemValue = of_vertex(BuiltIn::PointSize, Form::Number(Type::FLOAT));
const FRAG_COORD: SystemValue = number(BuiltIn::FragCoord, Scalar::Float, 4);
const FRONT_FACING: SystemValue = number(BuiltIn::FrontFacing, Scalar::Bool, 1);

/// A semantic without its index, where it is built in, and what it is there. Elsewhere it is an ordinary variable.
#[rustfmt::skip]
const SEMANTICS: &[(&str, u32, SystemValue)] = &[
    ("SV_Position", VERTICES, POSITION),
    ("SV_Position", PS_IN, FRAG_COORD),
    ("SV_ClipDistance", VERTICES | PS_IN, of_vertex(BuiltIn::ClipDistance, Form::Distances)),
    ("SV_CullDistance", VERTICES | PS_IN, of_vertex(BuiltIn::CullDistance, Form::Distances)),
    ("SV_VertexID", VS_IN, uint(BuiltIn::VertexIndex)),
    ("SV_InstanceID", VS_IN, uint(BuiltIn::InstanceIndex)),
    ("SV_StartVertexLocation", VS_IN, uint(BuiltIn::BaseVertex)),
    ("SV_StartInstanceLocation", VS_IN, uint(BuiltIn::BaseInstance)),
    ("SV_Depth", PS_OUT, depth(None)),
    ("SV_DepthGreaterEqual", PS_OUT, depth(Some(ExecutionMode::DepthGreater))),
    ("SV_DepthLessEqual", PS_OUT, depth(Some(ExecutionMode::DepthLess))),
    ("SV_IsFrontFace", PS_IN, FRONT_FACING),
    ("SV_DispatchThreadID", GROUP_IN, number(BuiltIn::GlobalInvocationId, Scalar::Uint, 3)),
    ("SV_GroupID", GROUP_IN, number(BuiltIn::WorkgroupId, Scalar::Uint, 3)),
    ("SV_GroupThreadID", GROUP_IN, number(BuiltIn::LocalInvocationId, Scalar::Uint, 3)),
    ("SV_GroupIndex", GROUP_IN, uint(BuiltIn::LocalInvocationIndex)),
    ("SV_OutputControlPointID", HS_IN, INVOCATION),
    ("SV_GSInstanceID", GS_IN, INVOCATION),
    ("SV_DomainLocation", DS_IN, number(BuiltIn::TessCoord, Scalar::Float, 3)),
    ("SV_PrimitiveID", HS_IN | DS_IN | GS_IN | GS_OUT | PS_IN | MS_OUT, uint(BuiltIn::PrimitiveId)),
    ("SV_TessFactor", HS_OUT | DS_IN, array(BuiltIn::TessLevelOuter, Scalar::Float, 4)),
    ("SV_InsideTessFactor", HS_OUT | DS_IN, array(BuiltIn::TessLevelInner, Scalar::Float, 2)),
    ("SV_SampleIndex", PS_IN, uint(BuiltIn::SampleId)),
    ("SV_StencilRef", PS_OUT, SystemValue { mode: Some(ExecutionMode::StencilRefReplacingEXT), ..uint(BuiltIn::FragStencilRefEXT) }),
    ("SV_Barycentrics", PS_IN, number(BuiltIn::BaryCoordKHR, Scalar::Float, 3)),
    ("SV_RenderTargetArrayIndex", LAST_OUT | PS_IN, uint(BuiltIn::Layer)),
    ("SV_ViewportArrayIndex", LAST_OUT | PS_IN, uint(BuiltIn::ViewportIndex)),
    ("SV_Coverage", PS_IN | PS_OUT, array(BuiltIn::SampleMask, Scalar::Uint, 1)),
    ("SV_InnerCoverage", PS_IN, number(BuiltIn::FullyCoveredEXT, Scalar::Bool, 1)),
    ("SV_ViewID", ANY_IN & !of(Stage::Compute, false), uint(BuiltIn::ViewIndex)),
    ("SV_ShadingRate", LAST_OUT, uint(BuiltIn::PrimitiveShadingRateKHR)),
    ("SV_ShadingRate", PS_IN, uint(BuiltIn::ShadingRateKHR)),
    ("SV_CullPrimitive", MS_OUT, number(BuiltIn::CullPrimitiveEXT, Scalar::Bool, 1)),
];

const GLSLANG_SEMANTICS: &[(&str, u32, SystemValue)] = &[("PSIZE", VERTICES, POINT_SIZE)];

const DX9_SEMANTICS: &[(&str, u32, SystemValue)] = &[
    ("POSITION", of(Stage::Vertex, true), POSITION),
    ("PSIZE", of(Stage::Vertex, true), POINT_SIZE),
    ("VPOS", PS_IN, FRAG_COORD),
    ("DEPTH", PS_OUT, depth(None)),
];

pub const INVOCATION: SystemValue = uint(BuiltIn::InvocationId);

/// The names that `vk::builtin` takes.
pub const NAMED: &[(&str, SystemValue)] = &[
    ("PointSize", POINT_SIZE),
    ("HelperInvocation", number(BuiltIn::HelperInvocation, Scalar::Bool, 1)),
    ("BaseVertex", uint(BuiltIn::BaseVertex)),
    ("BaseInstance", uint(BuiltIn::BaseInstance)),
    ("DrawIndex", uint(BuiltIn::DrawIndex)),
    ("DeviceIndex", uint(BuiltIn::DeviceIndex)),
    ("ViewportMaskNV", array(BuiltIn::ViewportMaskNV, Scalar::Int, 1)),
];

/// A semantic's name and index.
pub fn split_index(semantic: &str) -> (&str, u32) {
    let name = semantic.trim_end_matches(|letter: char| letter.is_ascii_digit());
    (name, semantic[name.len()..].parse().unwrap_or(0))
}

pub fn system_value(name: &str, stage: Stage, is_output: bool, options: &Options) -> Option<SystemValue> {
    let glslang = if options.lenient() { GLSLANG_SEMANTICS } else { &[] };
    let dx9 = if options.dx9_compatible { DX9_SEMANTICS } else { &[] };
    let mut rows = SEMANTICS.iter().chain(glslang).chain(dx9);
    rows.find(|row| row.1 & of(stage, is_output) != 0 && row.0.eq_ignore_ascii_case(name)).map(|row| row.2)
}

/// Whether a name that starts with `SV_` means something somewhere.
pub fn is_known(name: &str) -> bool {
    name.eq_ignore_ascii_case("SV_Target") || SEMANTICS.iter().any(|row| row.0.eq_ignore_ascii_case(name))
}
