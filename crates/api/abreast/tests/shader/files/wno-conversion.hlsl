// -spirv -T ps_6_0 -WX -Wno-conversion: a warning that is turned off is no error.
float3 main(float4 c : COLOR) : SV_Target { float3 rgb = c; return rgb; }
