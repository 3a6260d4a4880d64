// -spirv -T ps_6_0: the input, the output and the product may have 16 bits.
// has: OpDecorate %in_var_COLOR RelaxedPrecision
// has: OpDecorate %out_var_SV_Target RelaxedPrecision
// count: 4 RelaxedPrecision
min16float4 main(min16float4 c : COLOR) : SV_Target { return c * c; }
