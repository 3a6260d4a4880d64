// -spirv -T vs_6_0 -pack-optimized: outputs share locations.
// has: OpDecorate %out_var_B Location 0
// has: OpDecorate %out_var_B Component 2
struct Out { float4 at : SV_Position; float2 a : A; float2 b : B; };
Out main() { return (Out)1; }
