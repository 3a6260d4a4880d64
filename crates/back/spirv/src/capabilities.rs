//! Which capability each feature needs, and which extension and version each capability needs.

use abreast_ir::Scalar;
use abreast_ir::shader::Stage;
use spirv::{BuiltIn, Capability, ExecutionMode, ExecutionModel, ImageFormat};

use crate::Version;

pub fn of_scalar(scalar: Scalar) -> Option<Capability> {
    match scalar {
        Scalar::I8 => Some(Capability::Int8),
        Scalar::I16 => Some(Capability::Int16),
        Scalar::I64 => Some(Capability::Int64),
        Scalar::F16 => Some(Capability::Float16),
        Scalar::F64 => Some(Capability::Float64),
        Scalar::Bool | Scalar::I32 | Scalar::F32 => None,
    }
}

pub fn of_stage(stage: Stage) -> (ExecutionModel, Capability) {
    match stage {
        Stage::Vertex => (ExecutionModel::Vertex, Capability::Shader),
        Stage::Hull => (ExecutionModel::TessellationControl, Capability::Tessellation),
        Stage::Domain => (ExecutionModel::TessellationEvaluation, Capability::Tessellation),
        Stage::Geometry => (ExecutionModel::Geometry, Capability::Geometry),
        Stage::Pixel => (ExecutionModel::Fragment, Capability::Shader),
        Stage::Compute => (ExecutionModel::GLCompute, Capability::Shader),
        Stage::Amplification => (ExecutionModel::TaskEXT, Capability::MeshShadingEXT),
        Stage::Mesh => (ExecutionModel::MeshEXT, Capability::MeshShadingEXT),
        Stage::RayGeneration => (ExecutionModel::RayGenerationKHR, Capability::RayTracingKHR),
        Stage::Intersection => (ExecutionModel::IntersectionKHR, Capability::RayTracingKHR),
        Stage::AnyHit => (ExecutionModel::AnyHitKHR, Capability::RayTracingKHR),
        Stage::ClosestHit => (ExecutionModel::ClosestHitKHR, Capability::RayTracingKHR),
        Stage::Miss => (ExecutionModel::MissKHR, Capability::RayTracingKHR),
        Stage::Callable => (ExecutionModel::CallableKHR, Capability::RayTracingKHR),
    }
}

pub fn of_builtin(builtin: BuiltIn, stage: Stage, version: Version) -> Option<Capability> {
    use BuiltIn::*;
    Some(match builtin {
        ClipDistance => Capability::ClipDistance,
        CullDistance => Capability::CullDistance,
        PointSize if stage == Stage::Geometry => Capability::GeometryPointSize,
        PointSize if matches!(stage, Stage::Hull | Stage::Domain) => Capability::TessellationPointSize,
        PrimitiveId | Layer if stage == Stage::Pixel => Capability::Geometry,
        Layer | ViewportIndex if matches!(stage, Stage::Vertex | Stage::Domain) => match builtin {
            _ if version < Version::V1_5 => Capability::ShaderViewportIndexLayerEXT,
            Layer => Capability::ShaderLayer,
            _ => Capability::ShaderViewportIndex,
        },
        ViewportIndex if stage != Stage::Mesh => Capability::MultiViewport,
        SampleId | SamplePosition => Capability::SampleRateShading,
        SubgroupSize | SubgroupLocalInvocationId | NumSubgroups | SubgroupId => Capability::GroupNonUniform,
        SubgroupEqMask | SubgroupGeMask | SubgroupGtMask | SubgroupLeMask | SubgroupLtMask => {
            Capability::GroupNonUniformBallot
        }
        BaseVertex | BaseInstance | DrawIndex => Capability::DrawParameters,
        DeviceIndex => Capability::DeviceGroup,
        ViewIndex => Capability::MultiView,
        PrimitiveShadingRateKHR | ShadingRateKHR => Capability::FragmentShadingRateKHR,
        FragStencilRefEXT => Capability::StencilExportEXT,
        FullyCoveredEXT => Capability::FragmentFullyCoveredEXT,
        BaryCoordKHR | BaryCoordNoPerspKHR => Capability::FragmentBarycentricKHR,
        FragSizeEXT | FragInvocationCountEXT => Capability::FragmentDensityEXT,
        ViewportMaskNV => Capability::ShaderViewportMaskNV,
        HitTriangleVertexPositionsKHR => Capability::RayTracingPositionFetchKHR,
        CullMaskKHR => Capability::RayCullMaskKHR,
        _ => return None,
    })
}

/// The capability, and any further extension, that a mode needs.
pub fn of_mode(mode: ExecutionMode) -> (Capability, Option<&'static str>) {
    use ExecutionMode::*;
    let early_and_late = Some("SPV_AMD_shader_early_and_late_fragment_tests");
    match mode {
        PostDepthCoverage => (Capability::SampleMaskPostDepthCoverage, None),
        StencilRefReplacingEXT => (Capability::StencilExportEXT, None),
        EarlyAndLateFragmentTestsAMD => (Capability::Shader, early_and_late),
        StencilRefUnchangedFrontAMD
        | StencilRefGreaterFrontAMD
        | StencilRefLessFrontAMD
        | StencilRefUnchangedBackAMD
        | StencilRefGreaterBackAMD
        | StencilRefLessBackAMD => (Capability::StencilExportEXT, early_and_late),
        DenormPreserve => (Capability::DenormPreserve, None),
        DenormFlushToZero => (Capability::DenormFlushToZero, None),
        SignedZeroInfNanPreserve => (Capability::SignedZeroInfNanPreserve, None),
        RoundingModeRTE => (Capability::RoundingModeRTE, None),
        RoundingModeRTZ => (Capability::RoundingModeRTZ, None),
        QuadDerivativesKHR | RequireFullQuadsKHR => (Capability::QuadControlKHR, None),
        DerivativeGroupQuadsKHR => (Capability::ComputeDerivativeGroupQuadsKHR, None),
        DerivativeGroupLinearKHR => (Capability::ComputeDerivativeGroupLinearKHR, None),
        PixelInterlockOrderedEXT | PixelInterlockUnorderedEXT => (Capability::FragmentShaderPixelInterlockEXT, None),
        SampleInterlockOrderedEXT | SampleInterlockUnorderedEXT => (Capability::FragmentShaderSampleInterlockEXT, None),
        ShadingRateInterlockOrderedEXT | ShadingRateInterlockUnorderedEXT => {
            (Capability::FragmentShaderShadingRateInterlockEXT, None)
        }
        MaximallyReconvergesKHR => (Capability::Shader, Some("SPV_KHR_maximal_reconvergence")),
        SubgroupUniformControlFlowKHR => (Capability::Shader, Some("SPV_KHR_subgroup_uniform_control_flow")),
        Xfb => (Capability::TransformFeedback, None),
        _ => (Capability::Shader, None),
    }
}

pub fn of_format(format: ImageFormat) -> Capability {
    use ImageFormat::*;
    match format {
        Unknown | Rgba32f | Rgba16f | R32f | Rgba8 | Rgba8Snorm => Capability::Shader,
        Rgba32i | Rgba16i | Rgba8i | R32i | Rgba32ui | Rgba16ui | Rgba8ui | R32ui => Capability::Shader,
        R64i | R64ui => Capability::Int64ImageEXT,
        _ => Capability::StorageImageExtendedFormats,
    }
}

/// The extension that has a capability, unless that version has it without one.
pub fn extension(capability: Capability, version: Version) -> Option<&'static str> {
    use Capability::*;
    use Version::*;
    let indexing = ShaderNonUniform as u32..=StorageTexelBufferArrayNonUniformIndexing as u32;
    let (name, core) = match capability {
        _ if indexing.contains(&(capability as u32)) => ("SPV_EXT_descriptor_indexing", Some(V1_5)),
        DrawParameters => ("SPV_KHR_shader_draw_parameters", Some(V1_3)),
        StorageBuffer16BitAccess
        | UniformAndStorageBuffer16BitAccess
        | StoragePushConstant16
        | StorageInputOutput16 => ("SPV_KHR_16bit_storage", Some(V1_3)),
        StorageBuffer8BitAccess | UniformAndStorageBuffer8BitAccess | StoragePushConstant8 => {
            ("SPV_KHR_8bit_storage", Some(V1_5))
        }
        DeviceGroup => ("SPV_KHR_device_group", Some(V1_3)),
        MultiView => ("SPV_KHR_multiview", Some(V1_3)),
        VariablePointers | VariablePointersStorageBuffer => ("SPV_KHR_variable_pointers", Some(V1_3)),
        DenormPreserve | DenormFlushToZero | SignedZeroInfNanPreserve | RoundingModeRTE | RoundingModeRTZ => {
            ("SPV_KHR_float_controls", Some(V1_4))
        }
        VulkanMemoryModel | VulkanMemoryModelDeviceScope => ("SPV_KHR_vulkan_memory_model", Some(V1_5)),
        PhysicalStorageBufferAddresses => ("SPV_KHR_physical_storage_buffer", Some(V1_5)),
        DemoteToHelperInvocation => ("SPV_EXT_demote_to_helper_invocation", Some(V1_6)),
        DotProduct | DotProductInputAll | DotProductInput4x8Bit | DotProductInput4x8BitPacked => {
            ("SPV_KHR_integer_dot_product", Some(V1_6))
        }
        ShaderViewportIndexLayerEXT => ("SPV_EXT_shader_viewport_index_layer", None),
        ShaderViewportMaskNV => ("SPV_NV_viewport_array2", None),
        SampleMaskPostDepthCoverage => ("SPV_KHR_post_depth_coverage", None),
        FragmentShadingRateKHR => ("SPV_KHR_fragment_shading_rate", None),
        RayQueryKHR => ("SPV_KHR_ray_query", None),
        RayTracingKHR => ("SPV_KHR_ray_tracing", None),
        RayCullMaskKHR => ("SPV_KHR_ray_cull_mask", None),
        RayTracingPositionFetchKHR | RayQueryPositionFetchKHR => ("SPV_KHR_ray_tracing_position_fetch", None),
        MeshShadingEXT => ("SPV_EXT_mesh_shader", None),
        StencilExportEXT => ("SPV_EXT_shader_stencil_export", None),
        Int64ImageEXT => ("SPV_EXT_shader_image_int64", None),
        ShaderClockKHR => ("SPV_KHR_shader_clock", None),
        QuadControlKHR => ("SPV_KHR_quad_control", None),
        FragmentFullyCoveredEXT => ("SPV_EXT_fragment_fully_covered", None),
        FragmentBarycentricKHR => ("SPV_KHR_fragment_shader_barycentric", None),
        FragmentDensityEXT => ("SPV_EXT_fragment_invocation_density", None),
        ComputeDerivativeGroupQuadsKHR | ComputeDerivativeGroupLinearKHR => {
            ("SPV_KHR_compute_shader_derivatives", None)
        }
        GroupNonUniformPartitionedEXT => ("SPV_NV_shader_subgroup_partitioned", None),
        FragmentShaderPixelInterlockEXT | FragmentShaderSampleInterlockEXT | FragmentShaderShadingRateInterlockEXT => {
            ("SPV_EXT_fragment_shader_interlock", None)
        }
        AtomicFloat32AddEXT | AtomicFloat64AddEXT => ("SPV_EXT_shader_atomic_float_add", None),
        AtomicFloat32MinMaxEXT | AtomicFloat64MinMaxEXT => ("SPV_EXT_shader_atomic_float_min_max", None),
        _ => return None,
    };
    core.is_none_or(|core| version < core).then_some(name)
}

/// The first version that can have a capability, and what users call the feature.
pub fn first_version(capability: Capability) -> Option<(Version, &'static str)> {
    use Capability::*;
    match capability {
        _ if (GroupNonUniform as u32..=GroupNonUniformQuad as u32).contains(&(capability as u32)) => {
            Some((Version::V1_3, "a wave operation"))
        }
        GroupNonUniformPartitionedEXT | QuadControlKHR => Some((Version::V1_3, "a wave operation")),
        VulkanMemoryModel => Some((Version::V1_3, "the Vulkan memory model")),
        RayTracingKHR => Some((Version::V1_4, "ray tracing")),
        MeshShadingEXT => Some((Version::V1_4, "mesh shading")),
        _ => None,
    }
}
