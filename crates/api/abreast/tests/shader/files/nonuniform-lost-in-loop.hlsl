// -spirv -T ps_6_0 -fspv-target-env=vulkan1.2: an index stays non-uniform from one iteration to the next.
// has: OpCapability SampledImageArrayNonUniformIndexing
// count: 2 OpDecorate * NonUniform
Texture2D<float4> layers[];
float4 main(nointerpolation uint2 range : RANGE) : SV_Target {
  float4 sum = 0;
  for (uint i = NonUniformResourceIndex(range.x); i < range.y; i++) sum += layers[i].Load(0);
  return sum;
}
