// A vertex, a geometry and a pixel shader, with textures of each kind.
struct Vertex { float4 position : SV_Position; float2 uv : TEXCOORD0; nointerpolation float3 tint : COLOR; float2 clip : SV_ClipDistance0; };
cbuffer Camera : register(b1, space2) { float4x4 view; row_major float3x4 bones[12]; bool flip; int2x3 grid; };
[[vk::push_constant]] struct { float scale; } pushed;
[[vk::constant_id(3)]] const int taps = 4;
Texture2D<float4> albedo[4][2];
TextureCubeArray<float> shadows;
Texture2DMS<uint2> samples;
Texture3D volume;
RWTexture2DArray<int> counts;
SamplerState wrap;
SamplerComparisonState depth;
struct Material { Texture2D map; SamplerState filter; } material;

[shader("vertex")] Vertex transform(float3 position : POSITION, uint bone : BLENDINDICES, uint id : SV_VertexID) {
  Vertex vertex = (Vertex)0;
  vertex.position = mul(view, float4(mul(bones[bone], float4(position, 1)), 1)) * pushed.scale;
  vertex.uv = flip ? grid[id].xy : -position.xy;
  return vertex;
}

[shader("geometry")] [maxvertexcount(3)]
void expand(triangle Vertex corners[3], uint id : SV_PrimitiveID, inout TriangleStream<Vertex> stream) {
  for (int i = 0; i < 3; i++) stream.Append(corners[(i + id) % 3]);
  stream.RestartStrip();
}

float4 look(Material m, float2 uv) { return m.map.SampleGrad(m.filter, uv, ddx(uv), ddy(uv), int2(1, -1)); }

[shader("pixel")] float4 shade(Vertex vertex, bool front : SV_IsFrontFace, out float z : SV_DepthLessEqual) : SV_Target1 {
  uint width, height, count;
  samples.GetDimensions(width, height, count);
  float4 color = albedo[taps][front].Sample(wrap, EvaluateAttributeCentroid(vertex.uv)) + look(material, vertex.uv);
  color += shadows.SampleCmpLevelZero(depth, vertex.position, 0.5) + shadows.GatherRed(wrap, color);
  color.xy += samples.Load(vertex.uv, 1) + samples.GetSamplePosition(count - 1) + volume.mips[1][color.xyz].zw;
  color.rgb *= GetAttributeAtVertex(vertex.tint, 2);
  InterlockedMax(counts[uint3(width, height, 0)], 1);
  Texture2D heaped = ResourceDescriptorHeap[NonUniformResourceIndex(count)];
  clip(color.a - heaped.Load(int3(0, 0, 1)).a);
  z = frac(color.r);
  return color;
}
