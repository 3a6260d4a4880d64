// -spirv -T ps_6_0 -fspv-debug=vulkan: optimised code has scopes and values, and keeps nothing for their sake.
// count: 2 DebugFunction %
// count: 1 DebugLexicalBlock
// count: 1 DebugInlinedAt
// count: 8 DebugLocalVariable
// count: 2 DebugTypeMember
// count: 1 DebugEntryPoint
// lacks: OpImageFetch
// lacks: OpVariable * Function
struct Light { float3 colour; int count; };
Texture2D picture;
static float total;
float3 shade(Light light, inout float used) {
  float3 lit = light.colour * \
    light.count;
  used += 1;
  return lit;
}
float4 main(float4 c : COLOR) : SV_Target {
  Light light = { c.rgb, 2 };
  float4 unused = picture.Load(0);
  if (c.a > 0) {
    float3 inner = shade(light, total);
    c.rgb = inner;
  }
#line 900
  return c + total;
}
