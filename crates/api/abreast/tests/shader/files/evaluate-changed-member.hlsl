// -spirv -T ps_6_0: a member that is assigned to is no longer the input.
// error: only an input of the shader that is never assigned to can be interpolated
struct In { float2 uv : UV; float4 tint : COLOR; };
float4 main(In i) : SV_Target { i.uv.x = 1; return EvaluateAttributeAtSample(i.uv, 1).xyxy; }
