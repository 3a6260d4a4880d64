//! The built-in functions.

use abreast_ir::shader::spirv::{Capability, GlslStd450Op as Glsl, Op};
use abreast_ir::shader::{Axis, BuiltIn as B, Precision, WaveOp};
use abreast_ir::{Atomic as A, Math as M, Unary as U};

use super::Class::*;
use super::Combine::By;
use super::Operation::*;
use super::{Combine, Intrinsic, row};
use crate::ast::Binary::{Add, And, Multiply as Times, Or, Xor};

const GROUP: abreast_ir::Fence = abreast_ir::Fence { local: true, global: false };
const DEVICE: abreast_ir::Fence = abreast_ir::Fence { local: false, global: true };
const ALL: abreast_ir::Fence = abreast_ir::Fence { local: true, global: true };

const ONE: &str = "T* = T*";
const TWO: &str = "T* = T* T*";
const THREE: &str = "T* = T* T* T*";
const MASKED: &str = "T* = T* uint4";
const INTERLOCKED: &str = "void = &T T >T?";

const LIT: &str = "return R(1, max(a, 0), select(or(a < 0, b < 0), 0, pow(max(b, 0), c)), 1);";
const MSAD4: &str = "uint4 r = (a >> uint4(0, 8, 16, 24)) & 255; uint w[8] = {(b.x >> uint4(0, 8, 16, 24)) & 255,
    (b.y >> uint4(0, 8, 16, 24)) & 255}; [unroll] for (int i = 0; i < 4; i ++ ) {
    uint4 s = uint4(w[i], w[i + 1], w[i + 2], w[i + 3]); c += select(r[i] == 0, 0, max(s, r[i]) - min(s, r[i])); }
    return c;";
const UNPACK_SIGNED: &str = "return (R)((int4)(a << uint4(24, 16, 8, 0)) >> 24);";
const UNPACK_UNSIGNED: &str = "return (R)((a >> uint4(0, 8, 16, 24)) & 255);";
const PACK: &str = "uint4 v = ((uint4)a & 255) << uint4(0, 8, 16, 24); return v.x | v.y | v.z | v.w;";
const ADD_UINT64: &str = "R r = a + b; [unroll] for (uint i = 0; i < sizeof(R) / 4; i += 2) r[i + 1] += r[i] < a[i];
    return r;";
const BARRIER: &str = "if (b & GROUP_SYNC) { if (a & UAV_MEMORY) AllMemoryBarrierWithGroupSync();
    else GroupMemoryBarrierWithGroupSync(); } else if (a & UAV_MEMORY) AllMemoryBarrier(); else GroupMemoryBarrier();";
const QUAD_ANY: &str = "a = or(a, QuadReadAcrossX(a)); return or(a, QuadReadAcrossY(a));";
const QUAD_ALL: &str = "a = and(a, QuadReadAcrossX(a)); return and(a, QuadReadAcrossY(a));";
/// Direct3D's standard positions for 2, 4, 8 and 16 samples, in sixteenths of a pixel, each pattern at its own count.
pub const SAMPLE_POSITION: &str = "static const float2 p[32] = {0, 0, 0, 0, 4, 4, -4, -4, -2, -6, 6, -2, -6, 2, 2, 6,
    1, -3, -1, 3, 5, 1, -3, -5, -5, 5, -7, -1, 3, 7, 7, -7, 1, 1, -1, -3, -3, 2, 4, -1, -5, -2, 2, 5, 5, 3, 3, -5,
    -2, 6, 0, -7, -4, -6, -6, 4, -8, 0, 7, -4, 6, 7, -7, -8}; uint n = a.__SampleCount();
    return p[select(and((uint)b < n, n <= 16), n + b, 0)] / 16;";

#[rustfmt::skip]
pub static GLOBAL: &[Intrinsic] = &[
    row("mul", Number, "any = any any", Multiply),
    row("dot", Number, "T = T* T*", Dot),
    row("normalize", Float, ONE, Math(M::Normalize)),
    row("saturate", Real, ONE, Clamp),
    row("max", Number, TWO, Max),
    row("min", Number, TWO, Min),
    row("clamp", Number, THREE, Clamp),
    row("lerp", Float, THREE, Math(M::Mix)),
    row("abs", Number, ONE, Abs),
    row("acos", Float, ONE, Math(M::Acos)),
    row("asin", Float, ONE, Math(M::Asin)),
    row("atan", Float, ONE, Math(M::Atan)),
    row("atan2", Float, TWO, Math(M::Atan2)),
    row("ceil", Real, ONE, Unary(U::Ceiling)),
    row("cos", Float, ONE, Math(M::Cos)),
    row("cosh", Float, ONE, Math(M::Cosh)),
    row("degrees", Float, ONE, Math(M::Degrees)),
    row("exp", Float, ONE, Math(M::Exp)),
    row("exp2", Float, ONE, Math(M::Exp2)),
    row("floor", Real, ONE, Unary(U::Floor)),
    row("fma", Real, THREE, MultiplyAdd),
    row("fmod", Float, TWO, Math(M::Fmod)),
    row("frac", Float, ONE, Math(M::Frac)),
    row("frexp", Float, "T* = T* >T*", MathPair(M::Frexp)),
    row("ldexp", Float, TWO, Source("return a * exp2(b);")),
    row("log", Float, ONE, Math(M::Log)),
    row("log10", Float, ONE, Math(M::Log10)),
    row("log2", Float, ONE, Math(M::Log2)),
    row("mad", Number, THREE, MultiplyAdd),
    row("modf", Float, "T* = T* >T*", MathPair(M::Modf)),
    row("pow", Float, TWO, Math(M::Pow)),
    row("radians", Float, ONE, Math(M::Radians)),
    row("rcp", Real, ONE, Source("return 1 / a;")),
    row("round", Real, ONE, Unary(U::RoundEven)),
    row("rsqrt", Float, ONE, Math(M::Rsqrt)),
    row("sign", Number, "int* = T*", Source("return (R)(a > 0) - (R)(a < 0);")),
    row("sin", Float, ONE, Math(M::Sin)),
    row("sincos", Float, "void = T* >T* >T*", Source("b = sin(a); c = cos(a);")),
    row("sinh", Float, ONE, Math(M::Sinh)),
    row("smoothstep", Float, THREE, Math(M::Smoothstep)),
    row("sqrt", Real, ONE, Unary(U::FloatSqrt)),
    row("step", Float, TWO, Math(M::Step)),
    row("tan", Float, ONE, Math(M::Tan)),
    row("tanh", Float, ONE, Math(M::Tanh)),
    row("trunc", Real, ONE, Unary(U::Trunc)),
    row("isnan", Real, "bool* = T*", Source("return a != a;")),
    row("isinf", Real, "bool* = T*", Source("return abs(a) == 1.#INF;")),
    row("isfinite", Real, "bool* = T*", Source("return abs(a) < 1.#INF;")),
    row("isnormal", Float, "bool* = T*", Source("return and(isfinite(a), abs(a) >=
        (sizeof(a) == sizeof(R) ? 1.0 / (1 << 62) / (1 << 62) / 4 : 1.0 / 16384));")),

    row("cross", Float, "T3 = T3 T3", Math(M::Cross)),
    row("distance", Float, "T = T* T*", Math(M::Distance)),
    row("length", Float, "T = T*", Math(M::Length)),
    row("faceforward", Float, THREE, Math(M::Faceforward)),
    row("reflect", Float, TWO, Math(M::Reflect)),
    row("refract", Float, "T* = T* T* T", Math(M::Refract)),
    row("transpose", Any, "any = any", Transpose),
    row("determinant", Float, "T = T*", Determinant),
    row("dst", Number, "T4 = T4 T4", Source("return R(1, a.y * b.y, a.z, b.w);")),
    row("lit", Float, "T4 = T T T", Source(LIT)),

    row("all", Any, "bool = bool*", Fold(And)),
    row("any", Any, "bool = bool*", Fold(Or)),
    row("and", Any, "bool* = bool* bool*", Operator(And)),
    row("or", Any, "bool* = bool* bool*", Operator(Or)),
    row("select", Any, "T* = bool* T* T*", Select),
    row("select", Any, "any = bool any any", Source("if (a) return b; return c;")),

    row("asfloat", Bytes(4), "float* = T*", Bitcast),
    row("asint", Bytes(4), "int* = T*", Bitcast),
    row("asuint", Bytes(4), "uint* = T*", Bitcast),
    row("asuint", Any, "void = double* >uint* >uint*", Source("b = __double_bits(a); c = __double_bits(a) >> 32;")),
    row("asfloat16", Bytes(2), "float16_t* = T*", Bitcast),
    row("asint16", Bytes(2), "int16_t* = T*", Bitcast),
    row("asuint16", Bytes(2), "uint16_t* = T*", Bitcast),
    row("asdouble", Any, "double* = uint* uint*", Source("return __double_from(a | b * 0x100000000ull);")),
    row("__double_bits", Any, "uint64_t* = double*", Bitcast),
    row("__double_from", Any, "double* = uint64_t*", Bitcast),
    row("f16tof32", Any, "float* = uint*", HalfToFloat),
    row("f32tof16", Any, "uint* = float*", FloatToHalf),
    row("countbits", Integer, "uint* = T*", CountBits),
    row("firstbithigh", Integer, "uint* = T*", FirstBitHigh),
    row("firstbitlow", Integer, "uint* = T*", FirstBitLow),
    row("reversebits", Integer, ONE, Unary(U::BitReverse)),
    row("D3DCOLORtoUBYTE4", Any, "int4 = float4", Source("return (R)(a.zyxw * 255.001953);")),
    row("msad4", Any, "uint4 = uint uint2 uint4", Source(MSAD4)),
    row("AddUint64", Any, "uint2 = uint2 uint2", Source(ADD_UINT64)),
    row("AddUint64", Any, "uint4 = uint4 uint4", Source(ADD_UINT64)),
    row("dot2add", Any, "float = half2 half2 float", Source("return dot((float2)a, (float2)b) + c;")),
    row("dot4add_u8packed", Any, "uint = uint uint uint", Source("return dot(unpack_u8u32(a), unpack_u8u32(b)) + c;")),
    row("dot4add_i8packed", Any, "int = uint uint int", Source("return dot(unpack_s8s32(a), unpack_s8s32(b)) + c;")),
    row("unpack_s8s16", Any, "int16_t4 = uint", Source(UNPACK_SIGNED)),
    row("unpack_s8s32", Any, "int4 = uint", Source(UNPACK_SIGNED)),
    row("unpack_u8u16", Any, "uint16_t4 = uint", Source(UNPACK_UNSIGNED)),
    row("unpack_u8u32", Any, "uint4 = uint", Source(UNPACK_UNSIGNED)),
    row("pack_s8", Integer, "uint = T4", Source(PACK)),
    row("pack_u8", Integer, "uint = T4", Source(PACK)),
    row("pack_clamp_s8", Any, "uint = int4", Source("return pack_s8(clamp(a, -128, 127));")),
    row("pack_clamp_u8", Any, "uint = int4", Source("return pack_u8(clamp(a, 0, 255));")),

    row("clip", Float, "void = T*", Source("if (any(a < 0)) discard;")),
    row("ddx", Float, ONE, Derivative(Axis::X, Precision::Default)),
    row("ddy", Float, ONE, Derivative(Axis::Y, Precision::Default)),
    row("ddx_coarse", Float, ONE, Derivative(Axis::X, Precision::Coarse)),
    row("ddy_coarse", Float, ONE, Derivative(Axis::Y, Precision::Coarse)),
    row("ddx_fine", Float, ONE, Derivative(Axis::X, Precision::Fine)),
    row("ddy_fine", Float, ONE, Derivative(Axis::Y, Precision::Fine)),
    row("fwidth", Float, ONE, Source("return abs(ddx(a)) + abs(ddy(a));")),
    row("EvaluateAttributeCentroid", Any, "T* = &T*", Interpolate(Glsl::InterpolateAtCentroid)),
    row("EvaluateAttributeAtCentroid", Any, "T* = &T*", Interpolate(Glsl::InterpolateAtCentroid)),
    row("EvaluateAttributeAtSample", Any, "T* = &T* uint", Interpolate(Glsl::InterpolateAtSample)),
    row("EvaluateAttributeSnapped", Any, "T* = &T* int2", Interpolate(Glsl::InterpolateAtOffset)),
    row("GetAttributeAtVertex", Any, "T* = &T* uint", AttributeAtVertex),
    row("IsHelperLane", Any, "bool =", Spirv(Op::IsHelperInvocationEXT, Capability::DemoteToHelperInvocation)),
    row("CheckAccessFullyMapped", Any, "bool = uint", Spirv(Op::ImageSparseTexelsResident, Capability::SparseResidency)),
    row("NonUniformResourceIndex", Number, ONE, NonUniform),
    row("printf", Any, "void = string ...", Print),

    row("GroupMemoryBarrier", Any, "void =", Fence(GROUP)),
    row("DeviceMemoryBarrier", Any, "void =", Fence(DEVICE)),
    row("AllMemoryBarrier", Any, "void =", Fence(ALL)),
    row("GroupMemoryBarrierWithGroupSync", Any, "void =", Barrier(GROUP)),
    row("DeviceMemoryBarrierWithGroupSync", Any, "void =", Barrier(DEVICE)),
    row("AllMemoryBarrierWithGroupSync", Any, "void =", Barrier(ALL)),
    row("Barrier", Any, "void = uint uint", Source(BARRIER)),
    row("Barrier", Any, "void = any uint", Source("Barrier(UAV_MEMORY, b);")),
    row("InterlockedAdd", Integer, INTERLOCKED, Atomic(A::Add)),
    row("InterlockedMin", Integer, INTERLOCKED, Atomic(A::UnsignedMin)),
    row("InterlockedMax", Integer, INTERLOCKED, Atomic(A::UnsignedMax)),
    row("InterlockedAnd", Integer, INTERLOCKED, Atomic(A::And)),
    row("InterlockedOr", Integer, INTERLOCKED, Atomic(A::Or)),
    row("InterlockedXor", Integer, INTERLOCKED, Atomic(A::Xor)),
    row("InterlockedExchange", Number, INTERLOCKED, Atomic(A::Exchange)),
    row("InterlockedCompareStore", Integer, "void = &T T T", Atomic(A::CompareExchange)),
    row("InterlockedCompareExchange", Integer, "void = &T T T >T", Atomic(A::CompareExchange)),
    row("InterlockedCompareStoreFloatBitwise", Float, "void = &T T T", Atomic(A::CompareExchange)),
    row("InterlockedCompareExchangeFloatBitwise", Float, "void = &T T T >T", Atomic(A::CompareExchange)),

    row("WaveIsFirstLane", Any, "bool =", Wave(WaveOp::IsFirstLane)),
    row("WaveGetLaneIndex", Any, "uint =", LaneIndex),
    row("WaveGetLaneCount", Any, "uint =", LaneCount),
    row("GetGroupWaveIndex", Any, "uint =", BuiltIn(B::SubgroupId)),
    row("GetGroupWaveCount", Any, "uint =", BuiltIn(B::NumSubgroups)),
    row("WaveActiveAnyTrue", Any, "bool = bool", Wave(WaveOp::Any)),
    row("WaveActiveAllTrue", Any, "bool = bool", Wave(WaveOp::All)),
    row("WaveActiveAllEqual", Any, "bool* = T*", Wave(WaveOp::AllEqual)),
    row("WaveActiveAllEqualBool", Any, "bool = bool", Wave(WaveOp::AllEqual)),
    row("WaveActiveBallot", Any, "uint4 = bool", Wave(WaveOp::Ballot)),
    row("WaveActiveCountBits", Any, "uint = bool", Wave(WaveOp::Count)),
    row("WavePrefixCountBits", Any, "uint = bool", Wave(WaveOp::PrefixCount)),
    row("WaveReadLaneAt", Any, "T* = T* uint", ReadLane),
    row("WaveReadLaneFirst", Any, ONE, ReadFirst),
    row("WaveActiveSum", Number, ONE, Reduce(By(Add))),
    row("WaveActiveProduct", Number, ONE, Reduce(By(Times))),
    row("WaveActiveBitAnd", Integer, ONE, Reduce(By(And))),
    row("WaveActiveBitOr", Integer, ONE, Reduce(By(Or))),
    row("WaveActiveBitXor", Integer, ONE, Reduce(By(Xor))),
    row("WaveActiveMin", Number, ONE, Reduce(Combine::Min)),
    row("WaveActiveMax", Number, ONE, Reduce(Combine::Max)),
    row("WavePrefixSum", Number, ONE, Prefix(By(Add))),
    row("WavePrefixProduct", Number, ONE, Prefix(By(Times))),
    row("WaveMatch", Number, "uint4 = T*", Wave(WaveOp::Match)),
    row("WaveMultiPrefixSum", Number, MASKED, MaskedPrefix(By(Add))),
    row("WaveMultiPrefixProduct", Number, MASKED, MaskedPrefix(By(Times))),
    row("WaveMultiPrefixBitAnd", Integer, MASKED, MaskedPrefix(By(And))),
    row("WaveMultiPrefixBitOr", Integer, MASKED, MaskedPrefix(By(Or))),
    row("WaveMultiPrefixBitXor", Integer, MASKED, MaskedPrefix(By(Xor))),
    row("WaveMultiPrefixCountBits", Any, "uint = bool uint4", Source("return WaveMultiPrefixSum((uint)a, b);")),
    row("QuadReadLaneAt", Any, "T* = T* uint", Wave(WaveOp::QuadRead)),
    row("QuadReadAcrossX", Any, ONE, Wave(WaveOp::QuadSwap(0))),
    row("QuadReadAcrossY", Any, ONE, Wave(WaveOp::QuadSwap(1))),
    row("QuadReadAcrossDiagonal", Any, ONE, Wave(WaveOp::QuadSwap(2))),
    row("QuadAny", Any, "bool = bool", Source(QUAD_ANY)),
    row("QuadAll", Any, "bool = bool", Source(QUAD_ALL)),

    row("SetMeshOutputCounts", Any, "void = uint uint", Spirv(Op::SetMeshOutputsEXT, Capability::MeshShadingEXT)),
    row("DispatchMesh", Any, "void = uint uint uint &any", DispatchMesh),
    row("TraceRay", Any, "void = RaytracingAccelerationStructure uint uint uint uint uint RayDesc >any", TraceRay),
    row("CallShader", Any, "void = uint >any", CallShader),
    row("ReportHit", Any, "bool = float uint any", ReportHit),
    row("IgnoreHit", Any, "void =", Spirv(Op::IgnoreIntersectionKHR, Capability::RayTracingKHR)),
    row("AcceptHitAndEndSearch", Any, "void =", Spirv(Op::TerminateRayKHR, Capability::RayTracingKHR)),
    row("DispatchRaysIndex", Any, "uint3 =", BuiltIn(B::LaunchIdKHR)),
    row("DispatchRaysDimensions", Any, "uint3 =", BuiltIn(B::LaunchSizeKHR)),
    row("WorldRayOrigin", Any, "float3 =", BuiltIn(B::WorldRayOriginKHR)),
    row("WorldRayDirection", Any, "float3 =", BuiltIn(B::WorldRayDirectionKHR)),
    row("ObjectRayOrigin", Any, "float3 =", BuiltIn(B::ObjectRayOriginKHR)),
    row("ObjectRayDirection", Any, "float3 =", BuiltIn(B::ObjectRayDirectionKHR)),
    row("RayTMin", Any, "float =", BuiltIn(B::RayTminKHR)),
    row("RayTCurrent", Any, "float =", BuiltIn(B::RayTmaxKHR)),
    row("RayFlags", Any, "uint =", BuiltIn(B::IncomingRayFlagsKHR)),
    row("PrimitiveIndex", Any, "uint =", BuiltIn(B::PrimitiveId)),
    row("InstanceID", Any, "uint =", BuiltIn(B::InstanceCustomIndexKHR)),
    row("InstanceIndex", Any, "uint =", BuiltIn(B::InstanceId)),
    row("GeometryIndex", Any, "uint =", BuiltIn(B::RayGeometryIndexKHR)),
    row("HitKind", Any, "uint =", BuiltIn(B::HitKindKHR)),
    row("ObjectToWorld4x3", Any, "float4x3 =", BuiltIn(B::ObjectToWorldKHR)),
    row("WorldToObject4x3", Any, "float4x3 =", BuiltIn(B::WorldToObjectKHR)),
    row("ObjectToWorld3x4", Any, "float3x4 =", Source("return transpose(ObjectToWorld4x3());")),
    row("WorldToObject3x4", Any, "float3x4 =", Source("return transpose(WorldToObject4x3());")),
    row("ObjectToWorld", Any, "float3x4 =", Source("return transpose(ObjectToWorld4x3());")),
    row("WorldToObject", Any, "float3x4 =", Source("return transpose(WorldToObject4x3());")),

    row("tex1D", Any, "float4 = any float", Source("return a.Sample(b);")),
    row("tex1D", Any, "float4 = any float float float", Source("return a.SampleGrad(b, c, d);")),
    row("tex2D", Any, "float4 = any float2", Source("return a.Sample(b);")),
    row("tex2D", Any, "float4 = any float2 float2 float2", Source("return a.SampleGrad(b, c, d);")),
    row("tex3D", Any, "float4 = any float3", Source("return a.Sample(b);")),
    row("tex3D", Any, "float4 = any float3 float3 float3", Source("return a.SampleGrad(b, c, d);")),
    row("texCUBE", Any, "float4 = any float3", Source("return a.Sample(b);")),
    row("texCUBE", Any, "float4 = any float3 float3 float3", Source("return a.SampleGrad(b, c, d);")),
    row("tex1Dgrad", Any, "float4 = any float float float", Source("return a.SampleGrad(b, c, d);")),
    row("tex2Dgrad", Any, "float4 = any float2 float2 float2", Source("return a.SampleGrad(b, c, d);")),
    row("tex3Dgrad", Any, "float4 = any float3 float3 float3", Source("return a.SampleGrad(b, c, d);")),
    row("texCUBEgrad", Any, "float4 = any float3 float3 float3", Source("return a.SampleGrad(b, c, d);")),
    row("tex1Dlod", Any, "float4 = any float4", Source("return a.SampleLevel(b.x, b.w);")),
    row("tex2Dlod", Any, "float4 = any float4", Source("return a.SampleLevel(b.xy, b.w);")),
    row("tex3Dlod", Any, "float4 = any float4", Source("return a.SampleLevel(b.xyz, b.w);")),
    row("texCUBElod", Any, "float4 = any float4", Source("return a.SampleLevel(b.xyz, b.w);")),
    row("tex1Dbias", Any, "float4 = any float4", Source("return a.SampleBias(b.x, b.w);")),
    row("tex2Dbias", Any, "float4 = any float4", Source("return a.SampleBias(b.xy, b.w);")),
    row("tex3Dbias", Any, "float4 = any float4", Source("return a.SampleBias(b.xyz, b.w);")),
    row("texCUBEbias", Any, "float4 = any float4", Source("return a.SampleBias(b.xyz, b.w);")),
    row("tex1Dproj", Any, "float4 = any float4", Source("return a.Sample(b.x / b.w);")),
    row("tex2Dproj", Any, "float4 = any float4", Source("return a.Sample(b.xy / b.w);")),
    row("tex3Dproj", Any, "float4 = any float4", Source("return a.Sample(b.xyz / b.w);")),
    row("texCUBEproj", Any, "float4 = any float4", Source("return a.Sample(b.xyz / b.w);")),
];

/// The functions in namespace `vk`.
#[rustfmt::skip]
pub static VULKAN: &[Intrinsic] = &[
    row("ReadClock", Any, "uint64_t = uint", Spirv(Op::ReadClockKHR, Capability::ShaderClockKHR)),
    row("ext_execution_mode", Any, "void = uint ...", ExecutionMode),
    row("RawBufferLoad", Any, "X = uint64_t uint?", RawLoad),
    row("RawBufferStore", Any, "void = uint64_t X uint?", RawStore),
    row("static_pointer_cast", Any, "pointer = any", Convert),
    row("reinterpret_pointer_cast", Any, "pointer = any", Convert),
];
