// -spirv -T ps_6_0 -fspv-flatten-resource-arrays: a switch chooses among the elements.
// has: OpDecorate %pictures_2_ Binding 2
// count: 6 OpImageSampleImplicitLod
// count: 2 OpStore * %uint_9
Texture2D pictures[3];
SamplerState filters[2];
RWStructuredBuffer<uint> counts[2];
float4 main(float2 uv : UV, nointerpolation uint2 i : I) : SV_Target {
  counts[i.x][i.y] = 9;
  return pictures[i.x].Sample(filters[i.y], uv);
}
