// -spirv -T ps_6_1: members that keep their values are still inputs in a callee, and in a local.
// has: InterpolateAtCentroid %in_var_UV
// has: InterpolateAtSample %in_var_DEPTH
// has: OpDecorate %in_var_ID PerVertexKHR
struct Place { float2 uv : UV; float depth : DEPTH; float fog : FOG; };
struct In { Place place; float4 tint : COLOR; nointerpolation float id : ID; };
float2 centre(In i) { i.place.fog = 0; return EvaluateAttributeCentroid(i.place.uv) + i.place.fog + i.tint.x; }
float4 main(In i) : SV_Target {
  i.tint *= 2;
  float depth = i.place.depth;
  return centre(i).xyxy + EvaluateAttributeAtSample(depth, 0) + i.place.fog + GetAttributeAtVertex(i.id, 1);
}
