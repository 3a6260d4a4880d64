// -spirv -T ps_6_0 -fvk-t-shift 10 0 -fvk-s-shift 20 0: a struct takes one run of free numbers, a block without members none, and a combined sampler its texture's.
// has: OpDecorate %pair_picture Binding 2
// has: OpDecorate %pair_filter Binding 3
// has: OpDecorate %inside Binding 0
// has: OpDecorate %both Binding 17
[[vk::binding(1)]] Texture2D first;
struct Pair { Texture2D picture; SamplerState filter; };
Pair pair;
cbuffer Empty : register(b0) { Texture2D inside; };
[[vk::combinedImageSampler]] Texture2D both : register(t7);
[[vk::combinedImageSampler]] SamplerState its_sampler : register(s7);
float4 main(float2 uv : UV) : SV_Target {
  return first.Load(0) + pair.picture.Sample(pair.filter, uv) + inside.Load(0) + both.Sample(its_sampler, uv);
}
