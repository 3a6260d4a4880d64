//! The names of the parts of HLSL that are not supported, so that a message can say which part a shader needs.

use abreast_source::Span;

use super::Parser;
use crate::report::Failed;

/// A feature, and its names. One that ends in `*` stands for all that start so.
const FEATURES: &[(&str, &str)] = &[
    ("shader execution reordering", "HitObject MaybeReorderThread"),
    ("cooperative vectors", "linalg __builtin_MatVec* __builtin_LinAlg* __builtin_OuterProduct* __builtin_Vector*"),
    (
        "work graphs",
        "DispatchNodeInputRecord RWDispatchNodeInputRecord GroupNodeInputRecords RWGroupNodeInputRecords \
        ThreadNodeInputRecord RWThreadNodeInputRecord EmptyNodeInput NodeOutput NodeOutputArray EmptyNodeOutput \
        EmptyNodeOutputArray GroupNodeOutputRecords ThreadNodeOutputRecords GetRemainingRecursionLevels",
    ),
    ("sampler feedback", "FeedbackTexture2D FeedbackTexture2DArray SAMPLER_FEEDBACK_*"),
    ("wave matrices", "WaveMatrix*"),
    ("opacity micromaps", "RAYQUERY_FLAG_* RAY_FLAG_FORCE_OMM_2_STATE"),
    ("clustered geometry", "ClusterID CandidateClusterID CommittedClusterID CLUSTER_ID_INVALID"),
    (
        "the helpers for tessellation factors",
        "Process2DQuadTessFactors* ProcessIsolineTessFactors ProcessQuadTessFactors* ProcessTriTessFactors*",
    ),
    ("queries of the render target's samples", "GetRenderTargetSampleCount GetRenderTargetSamplePosition"),
    ("inline SPIR-V's modes with ids as operands", "ext_execution_mode_id"),
    ("gathering raw texels", "GatherRaw"),
    ("comparing components other than red", "GatherCmpGreen GatherCmpBlue GatherCmpAlpha"),
    ("C++ that HLSL lacks", "static_cast reinterpret_cast const_cast constexpr decltype union friend virtual goto"),
];

/// What a Direct3D library says about the pipeline that it is for. In Vulkan the host says it.
pub const STATE_SUBOBJECTS: &[&str] = &[
    "StateObjectConfig",
    "GlobalRootSignature",
    "LocalRootSignature",
    "SubobjectToExportsAssociation",
    "RaytracingShaderConfig",
    "RaytracingPipelineConfig",
    "RaytracingPipelineConfig1",
    "TriangleHitGroup",
    "ProceduralPrimitiveHitGroup",
];

fn feature_of(name: &str) -> Option<&'static str> {
    let fits = |known: &str| known.strip_suffix('*').map_or(known == name, |start| name.starts_with(start));
    FEATURES.iter().find(|feature| feature.1.split_whitespace().any(fits)).map(|feature| feature.0)
}

impl Parser<'_> {
    /// Reports a name that means nothing here, with `message` unless it belongs to a feature that is missing.
    #[cold]
    pub(super) fn unknown_name(&mut self, name: &str, span: Span, message: String) -> Failed {
        match feature_of(name) {
            Some(feature) => self.error(span, format!("`{name}` is part of {feature}, which is not supported")),
            None => self.error(span, message),
        }
    }
}
