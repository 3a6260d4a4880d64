// -spirv -T ps_6_0: the resources in a block are numbered before it.
// has: OpDecorate %picture Binding 0
// has: OpDecorate %filter Binding 1
// has: OpDecorate %Material Binding 2
cbuffer Material { float4 tint; Texture2D picture; SamplerState filter; };
float4 main(float2 uv : UV) : SV_Target { return tint * picture.Sample(filter, uv); }
