// -spirv -T ps_6_0: only `tint` is assigned to, and `uv` is still the input.
// has: InterpolateAtSample %in_var_UV
struct In { float2 uv : UV; float4 tint : COLOR; };
float4 main(In i) : SV_Target { i.tint *= 2; return i.tint + EvaluateAttributeAtSample(i.uv, 1).xyxy; }
