// -spirv -T ps_6_0: a decoration that would be lost is refused.
// error: `vk::ext_decorate` with decoration 42 is supported only on resources
float4 main(float4 c : COLOR) : SV_Target { [[vk::ext_decorate(42)]] float4 square = c * c; return square; }
