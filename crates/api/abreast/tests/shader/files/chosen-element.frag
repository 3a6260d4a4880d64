// A choice between elements of one array is a choice of index, and the mark reaches the sampled image.
// has: SampledImageArrayNonUniformIndexing
// has: NonUniform
Texture2D skies[];
SamplerState smooth : register(s0, space1);
struct Material { Texture2D color; float4 read(float2 at) { return color.Sample(smooth, at); } };
float4 main(float2 at : AT, uint index : INDEX) : SV_Target {
  Material material;
  material.color = skies[0];
  if (at.x > 5) material.color = skies[NonUniformResourceIndex(index)];
  return material.read(at);
}
