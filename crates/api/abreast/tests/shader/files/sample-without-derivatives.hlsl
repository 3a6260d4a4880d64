// -spirv -T vs_6_0: a vertex shader cannot choose a level by itself.
// error: use `SampleLevel`
Texture2D heights;
SamplerState smooth;
float4 main(float2 uv : UV) : SV_Position { return heights.Sample(smooth, uv); }
