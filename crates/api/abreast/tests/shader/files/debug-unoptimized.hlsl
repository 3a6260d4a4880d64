// -spirv -T ps_6_0 -Od -fspv-debug=vulkan: every variable of the source is one in SPIR-V, and holds its values.
// has: %unused = OpVariable %_ptr_Function_v4float Function
// has: OpStore %unused
// has: OpStore %lit
// has: OpStore %total
// count: 8 DebugDeclare
// count: 1 DebugGlobalVariable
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
