// -spirv -T ps_6_0 -pack-optimized: arrays and matrices fill the components that are left in a run of locations.
// has: OpDecorate %in_var_B Location 1
// has: OpDecorate %in_var_C Location 1 OpDecorate %in_var_C Component 2
// has: OpDecorate %in_var_D Location 0 OpDecorate %in_var_D Component 3
// has: OpDecorate %in_var_E Location 3
float4 main(float3 a : A, float2 b[2] : B, float2x2 c : C, float d : D, float e : E) : SV_Target {
  return float4(a, d + e) + float4(b[1], c[1]);
}
