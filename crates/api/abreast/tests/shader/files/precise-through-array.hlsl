// -spirv -T ps_6_0: arithmetic that reaches a precise value through an array is not fused.
// count: 2 NoContraction
float main(float4 a : A, float4 b : B, nointerpolation uint pick : P) : SV_Target {
  float t[4];
  for (int i = 0; i < 4; i++) t[i] = a[i] * b[i] + a.x;
  precise float r = t[pick];
  return r;
}
