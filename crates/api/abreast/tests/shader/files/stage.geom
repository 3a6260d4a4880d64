// flags: -fvk-invert-y
// has: OpEmitVertex
// has: OpFNegate
struct Corner { float4 position : SV_Position; float3 color : COLOR; };
[maxvertexcount(3)] void main(triangle Corner corners[3], inout TriangleStream<Corner> stream) {
  for (int index = 0; index < 3; index++) stream.Append(corners[2 - index]);
  stream.RestartStrip();
}
