// -spirv -T ps_6_0 -WX: a pragma turns a warning off, or back into a warning, until its `pop`.
// warning: `float4` is cut down to `float2` [-Wconversion]
#pragma dxc diagnostic push
#pragma dxc diagnostic ignored "-Wconversion"
template <typename T> float3 three(T c) { return c; }
#pragma dxc diagnostic pop
#pragma dxc diagnostic warning "-Wconversion"
float2 two(float4 c) { return c; }
#pragma dxc diagnostic error "-Wconversion"
float3 main(float4 c : COLOR) : SV_Target { return three(c) + two(c).x; }
