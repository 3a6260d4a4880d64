// -spirv -T ps_6_0: an index stays non-uniform through an array and a branch, but not through a read of one lane.
// count: 4 OpDecorate * NonUniform
Texture2D<float4> layers[];
float4 main(nointerpolation uint3 i : INDEX) : SV_Target {
  uint held[4] = { 0, 0, 0, 0 };
  held[i.y] = NonUniformResourceIndex(i.x);
  uint chosen = 0;
  [branch] if (i.z > 0) chosen = NonUniformResourceIndex(i.z);
  return layers[held[i.z]].Load(0) + layers[chosen].Load(0) + layers[WaveReadLaneFirst(chosen)].Load(0);
}
