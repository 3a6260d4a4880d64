// -spirv -T vs_6_0: TEXCOORD0 is used twice.
// error: two inputs have the semantic `TEXCOORD0`
float4 main(float2 a : TEXCOORD0, float2 b : TEXCOORD0) : SV_Position { return float4(a, b); }
