// has: ConstOffsets
// has: OpImageSampleDrefExplicitLod
// has: OpImageTexelPointer
// has: OpImageSparseSampleImplicitLod
Texture2DArray<float> depth; TextureCube cube; Texture2DMS<float4> samples; Texture2D<int2> numbers; Buffer<float2> list;
RWTexture2D<uint> counts; RWTexture3D<float3> volume;
SamplerState smooth; SamplerComparisonState closer;
float4 main(float3 at : AT, int2 step : STEP) : SV_Target {
  uint width, height, levels, status, old;
  numbers.GetDimensions(1, width, height, levels);
  InterlockedMax(counts[step], width * levels, old);
  volume[at] += list[old].xyx;
  float4 sum = cube.SampleGrad(smooth, at, ddx_fine(at), ddy(at)) + samples.Load(step, 2) + numbers.Load(int3(step, 1), 1).x;
  sum += depth.SampleCmpLevelZero(closer, at, 0.5) + depth.Sample(smooth, at, int2(1, -1), 2, status);
  sum += depth.GatherRed(smooth, at, int2(0, 1), int2(2, 3), int2(4, 5), int2(6, 7)) + depth.GatherRed(smooth, at, step, 0, 1, step);
  return CheckAccessFullyMapped(status) ? sum : cube.CalculateLevelOfDetail(smooth, at);
}
