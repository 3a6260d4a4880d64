//! The methods of built-in objects.

use abreast_ir::Atomic as A;
use abreast_ir::shader::spirv::Op;

use super::Class::*;
use super::Operation::*;
use super::functions::SAMPLE_POSITION;
use super::{Intrinsic, Operation, row};
use crate::objects::{Access, Dimension, ObjectKind as Kind};

type Applies = fn(Kind) -> bool;

/// Which objects have which methods. The first table that has a name wins.
pub static TABLES: &[(Applies, &[Intrinsic])] = &[
    (|kind| matches!(kind, Kind::Texture(t) if t.has_levels()), SAMPLED),
    (|kind| matches!(kind, Kind::Texture(t) if t.has_levels() && t.dimension != Dimension::Three), COMPARED),
    (|kind| matches!(kind, Kind::Texture(t) if t.has_levels() && t.dimension != Dimension::Cube), MIPMAPPED),
    (|kind| matches!(kind, Kind::Texture(t) if t.has_levels() && t.extents() - u8::from(t.arrayed) == 2), GATHERED),
    (|kind| matches!(kind, Kind::Texture(t) if t.dimension == Dimension::Subpass && t.multisampled), SUBPASS_SAMPLES),
    (|kind| matches!(kind, Kind::Texture(t) if t.dimension == Dimension::Subpass), SUBPASS),
    (|kind| matches!(kind, Kind::Texture(t) if t.dimension == Dimension::Two && t.multisampled), MULTISAMPLED),
    (|kind| matches!(kind, Kind::Texture(t) if !t.has_levels() && t.dimension != Dimension::Subpass), ONE_LEVEL),
    (|kind| matches!(kind, Kind::Structured(_)), STRUCTURED),
    (|kind| matches!(kind, Kind::Structured(Access::Write | Access::Ordered)), COUNTED),
    (|kind| kind == Kind::Structured(Access::Append), &[row("Append", Any, "void = E", Append)]),
    (|kind| kind == Kind::Structured(Access::Consume), &[row("Consume", Any, "E =", Consume)]),
    (|kind| matches!(kind, Kind::Bytes(_)), BYTES),
    (|kind| matches!(kind, Kind::Bytes(Access::Write | Access::Ordered)), WRITABLE_BYTES),
    (|kind| matches!(kind, Kind::Stream(_)), STREAM),
    (|kind| kind == Kind::RayQuery, RAY_QUERY),
];

#[rustfmt::skip]
const SAMPLED: &[Intrinsic] = &[
    row("Sample", Any, "E = sampler coordinate offset? clamp? >status?", Sample),
    row("SampleLevel", Any, "E = sampler coordinate level offset? >status?", Sample),
    row("SampleBias", Any, "E = sampler coordinate bias offset? clamp? >status?", Sample),
    row("SampleGrad", Any, "E = sampler coordinate gradient gradient offset? clamp? >status?", Sample),
    row("CalculateLevelOfDetail", Any, "float = sampler direction", LevelOfDetail { clamped: true }),
    row("CalculateLevelOfDetailUnclamped", Any, "float = sampler direction", LevelOfDetail { clamped: false }),
    row("GetDimensions", Any, "void = >size", Dimensions),
    row("GetDimensions", Any, "void = mip >size >count", Dimensions),
];

#[rustfmt::skip]
const COMPARED: &[Intrinsic] = &[
    row("SampleCmp", Any, "float = sampler coordinate compare offset? clamp? >status?", Sample),
    row("SampleCmpLevelZero", Any, "float = sampler coordinate compare offset? >status?", SampleLevelZero),
    row("SampleCmpLevel", Any, "float = sampler coordinate compare level offset? >status?", Sample),
    row("SampleCmpBias", Any, "float = sampler coordinate compare bias offset? clamp? >status?", Sample),
    row("SampleCmpGrad", Any, "float = sampler coordinate compare gradient gradient offset? clamp? >status?", Sample),
];

const MIPMAPPED: &[Intrinsic] =
    &[row("Load", Any, "E = location offset? >status?", LoadTexel), row("mips", Any, "E = mip position", FetchTexel)];

const GATHER: &str = "C4 = sampler coordinate offset? >status?";
const GATHER_FOUR: &str = "C4 = sampler coordinate offsets offsets offsets offsets >status?";
const GATHER_COMPARED: &str = "C4 = sampler coordinate compare offset? >status?";
const GATHER_FOUR_COMPARED: &str = "C4 = sampler coordinate compare offsets offsets offsets offsets >status?";

const GATHERED: &[Intrinsic] = &[
    row("Gather", Any, GATHER, Gather(0)),
    row("GatherRed", Any, GATHER, Gather(0)),
    row("GatherRed", Any, GATHER_FOUR, Gather(0)),
    row("GatherGreen", Any, GATHER, Gather(1)),
    row("GatherGreen", Any, GATHER_FOUR, Gather(1)),
    row("GatherBlue", Any, GATHER, Gather(2)),
    row("GatherBlue", Any, GATHER_FOUR, Gather(2)),
    row("GatherAlpha", Any, GATHER, Gather(3)),
    row("GatherAlpha", Any, GATHER_FOUR, Gather(3)),
    row("GatherCmp", Any, GATHER_COMPARED, Gather(0)),
    row("GatherCmp", Any, GATHER_FOUR_COMPARED, Gather(0)),
    row("GatherCmpRed", Any, GATHER_COMPARED, Gather(0)),
    row("GatherCmpRed", Any, GATHER_FOUR_COMPARED, Gather(0)),
    row("GatherCmpGreen", Any, GATHER_COMPARED, Gather(1)),
    row("GatherCmpGreen", Any, GATHER_FOUR_COMPARED, Gather(1)),
    row("GatherCmpBlue", Any, GATHER_COMPARED, Gather(2)),
    row("GatherCmpBlue", Any, GATHER_FOUR_COMPARED, Gather(2)),
    row("GatherCmpAlpha", Any, GATHER_COMPARED, Gather(3)),
    row("GatherCmpAlpha", Any, GATHER_FOUR_COMPARED, Gather(3)),
];

const SUBPASS: &[Intrinsic] = &[row("SubpassLoad", Any, "E =", FetchTexel)];
const SUBPASS_SAMPLES: &[Intrinsic] = &[row("SubpassLoad", Any, "E = sample", FetchTexel)];

const MULTISAMPLED: &[Intrinsic] = &[
    row("Load", Any, "E = position sample offset? >status?", FetchTexel),
    row("sample", Any, "E = sample position", FetchTexel),
    row("GetDimensions", Any, "void = >size >count", Dimensions),
    row("GetSamplePosition", Any, "float2 = int", Source(SAMPLE_POSITION)),
    row("__SampleCount", Any, "uint =", SampleCount),
];

const ONE_LEVEL: &[Intrinsic] =
    &[row("Load", Any, "E = position >status?", FetchTexel), row("GetDimensions", Any, "void = >size", Dimensions)];

const STRUCTURED: &[Intrinsic] =
    &[row("Load", Any, "E = uint", BufferLoad), row("GetDimensions", Any, "void = >uint >uint", BufferDimensions)];

const COUNTED: &[Intrinsic] =
    &[row("IncrementCounter", Any, "uint =", Counter(1)), row("DecrementCounter", Any, "uint =", Counter(-1))];

const BYTES: &[Intrinsic] = &[
    row("Load", Any, "X = uint", BufferLoad),
    row("Load2", Any, "uint2 = uint", BufferLoad),
    row("Load3", Any, "uint3 = uint", BufferLoad),
    row("Load4", Any, "uint4 = uint", BufferLoad),
    row("GetDimensions", Any, "void = >uint", BufferDimensions),
];

const UPDATE: &str = "void = uint T >T?";
const COMPARE: &str = "void = uint T T >T?";

const WRITABLE_BYTES: &[Intrinsic] = &[
    row("Store", Any, "void = uint X", BufferStore),
    row("Store2", Any, "void = uint uint2", BufferStore),
    row("Store3", Any, "void = uint uint3", BufferStore),
    row("Store4", Any, "void = uint uint4", BufferStore),
    row("InterlockedAdd", Word(4), UPDATE, Atomic(A::Add)),
    row("InterlockedMin", Word(4), UPDATE, Atomic(A::UnsignedMin)),
    row("InterlockedMax", Word(4), UPDATE, Atomic(A::UnsignedMax)),
    row("InterlockedAnd", Word(4), UPDATE, Atomic(A::And)),
    row("InterlockedOr", Word(4), UPDATE, Atomic(A::Or)),
    row("InterlockedXor", Word(4), UPDATE, Atomic(A::Xor)),
    row("InterlockedExchange", Word(4), UPDATE, Atomic(A::Exchange)),
    row("InterlockedCompareStore", Word(4), COMPARE, Atomic(A::CompareExchange)),
    row("InterlockedCompareExchange", Word(4), COMPARE, Atomic(A::CompareExchange)),
    row("InterlockedAdd64", Word(8), UPDATE, Atomic(A::Add)),
    row("InterlockedMin64", Word(8), UPDATE, Atomic(A::UnsignedMin)),
    row("InterlockedMax64", Word(8), UPDATE, Atomic(A::UnsignedMax)),
    row("InterlockedAnd64", Word(8), UPDATE, Atomic(A::And)),
    row("InterlockedOr64", Word(8), UPDATE, Atomic(A::Or)),
    row("InterlockedXor64", Word(8), UPDATE, Atomic(A::Xor)),
    row("InterlockedExchange64", Word(8), UPDATE, Atomic(A::Exchange)),
    row("InterlockedCompareStore64", Word(8), COMPARE, Atomic(A::CompareExchange)),
    row("InterlockedCompareExchange64", Word(8), COMPARE, Atomic(A::CompareExchange)),
    row("InterlockedExchangeFloat", Float, UPDATE, Atomic(A::Exchange)),
    row("InterlockedCompareStoreFloatBitwise", Float, COMPARE, Atomic(A::CompareExchange)),
    row("InterlockedCompareExchangeFloatBitwise", Float, COMPARE, Atomic(A::CompareExchange)),
];

const STREAM: &[Intrinsic] =
    &[row("Append", Any, "void = E", EmitVertex), row("RestartStrip", Any, "void =", EndPrimitive)];

const fn ray(op: Op) -> Operation {
    Query(op, None)
}

const fn candidate(op: Op) -> Operation {
    Query(op, Some(false))
}

const fn committed(op: Op) -> Operation {
    Query(op, Some(true))
}

const RECORD_OFFSET: Op = Op::RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR;

#[rustfmt::skip]
const RAY_QUERY: &[Intrinsic] = &[
    row("TraceRayInline", Any, "void = RaytracingAccelerationStructure uint uint RayDesc", StartQuery),
    row("Proceed", Any, "bool =", ray(Op::RayQueryProceedKHR)),
    row("Abort", Any, "void =", ray(Op::RayQueryTerminateKHR)),
    row("CommitNonOpaqueTriangleHit", Any, "void =", ray(Op::RayQueryConfirmIntersectionKHR)),
    row("CommitProceduralPrimitiveHit", Any, "void = float", CommitHit),
    row("RayFlags", Any, "uint =", ray(Op::RayQueryGetRayFlagsKHR)),
    row("RayTMin", Any, "float =", ray(Op::RayQueryGetRayTMinKHR)),
    row("WorldRayOrigin", Any, "float3 =", ray(Op::RayQueryGetWorldRayOriginKHR)),
    row("WorldRayDirection", Any, "float3 =", ray(Op::RayQueryGetWorldRayDirectionKHR)),
    row("CandidateProceduralPrimitiveNonOpaque", Any, "bool =", ray(Op::RayQueryGetIntersectionCandidateAABBOpaqueKHR)),
    row("CandidateType", Any, "uint =", candidate(Op::RayQueryGetIntersectionTypeKHR)),
    row("CommittedStatus", Any, "uint =", committed(Op::RayQueryGetIntersectionTypeKHR)),
    row("CandidateTriangleRayT", Any, "float =", candidate(Op::RayQueryGetIntersectionTKHR)),
    row("CommittedRayT", Any, "float =", committed(Op::RayQueryGetIntersectionTKHR)),
    row("CandidateInstanceIndex", Any, "uint =", candidate(Op::RayQueryGetIntersectionInstanceIdKHR)),
    row("CommittedInstanceIndex", Any, "uint =", committed(Op::RayQueryGetIntersectionInstanceIdKHR)),
    row("CandidateInstanceID", Any, "uint =", candidate(Op::RayQueryGetIntersectionInstanceCustomIndexKHR)),
    row("CommittedInstanceID", Any, "uint =", committed(Op::RayQueryGetIntersectionInstanceCustomIndexKHR)),
    row("CandidateInstanceContributionToHitGroupIndex", Any, "uint =", candidate(RECORD_OFFSET)),
    row("CommittedInstanceContributionToHitGroupIndex", Any, "uint =", committed(RECORD_OFFSET)),
    row("CandidateGeometryIndex", Any, "uint =", candidate(Op::RayQueryGetIntersectionGeometryIndexKHR)),
    row("CommittedGeometryIndex", Any, "uint =", committed(Op::RayQueryGetIntersectionGeometryIndexKHR)),
    row("CandidatePrimitiveIndex", Any, "uint =", candidate(Op::RayQueryGetIntersectionPrimitiveIndexKHR)),
    row("CommittedPrimitiveIndex", Any, "uint =", committed(Op::RayQueryGetIntersectionPrimitiveIndexKHR)),
    row("CandidateObjectRayOrigin", Any, "float3 =", candidate(Op::RayQueryGetIntersectionObjectRayOriginKHR)),
    row("CommittedObjectRayOrigin", Any, "float3 =", committed(Op::RayQueryGetIntersectionObjectRayOriginKHR)),
    row("CandidateObjectRayDirection", Any, "float3 =", candidate(Op::RayQueryGetIntersectionObjectRayDirectionKHR)),
    row("CommittedObjectRayDirection", Any, "float3 =", committed(Op::RayQueryGetIntersectionObjectRayDirectionKHR)),
    row("CandidateTriangleBarycentrics", Any, "float2 =", candidate(Op::RayQueryGetIntersectionBarycentricsKHR)),
    row("CommittedTriangleBarycentrics", Any, "float2 =", committed(Op::RayQueryGetIntersectionBarycentricsKHR)),
    row("CandidateTriangleFrontFace", Any, "bool =", candidate(Op::RayQueryGetIntersectionFrontFaceKHR)),
    row("CommittedTriangleFrontFace", Any, "bool =", committed(Op::RayQueryGetIntersectionFrontFaceKHR)),
    row("CandidateObjectToWorld3x4", Any, "float3x4 =", candidate(Op::RayQueryGetIntersectionObjectToWorldKHR)),
    row("CommittedObjectToWorld3x4", Any, "float3x4 =", committed(Op::RayQueryGetIntersectionObjectToWorldKHR)),
    row("CandidateObjectToWorld4x3", Any, "float4x3 =", candidate(Op::RayQueryGetIntersectionObjectToWorldKHR)),
    row("CommittedObjectToWorld4x3", Any, "float4x3 =", committed(Op::RayQueryGetIntersectionObjectToWorldKHR)),
    row("CandidateWorldToObject3x4", Any, "float3x4 =", candidate(Op::RayQueryGetIntersectionWorldToObjectKHR)),
    row("CommittedWorldToObject3x4", Any, "float3x4 =", committed(Op::RayQueryGetIntersectionWorldToObjectKHR)),
    row("CandidateWorldToObject4x3", Any, "float4x3 =", candidate(Op::RayQueryGetIntersectionWorldToObjectKHR)),
    row("CommittedWorldToObject4x3", Any, "float4x3 =", committed(Op::RayQueryGetIntersectionWorldToObjectKHR)),
];
