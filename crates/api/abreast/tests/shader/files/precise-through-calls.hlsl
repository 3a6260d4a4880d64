// -spirv -T vs_6_0: `precise` reaches back from a struct that is returned, from one that is passed, and through shared statics.
// count: 3 NoContraction
// count: 4 OpFMul
struct Pair { float a, b; };
static float kept[8];
precise Pair made(float x) { Pair pair = { x * x, 0 }; return pair; }
float taken(precise Pair pair) { return pair.a; }
float4 main(float4 v : V, uint2 i : I) : SV_Position {
  Pair passed = { v.y * v.y, 0 };
  kept[i.x] = v.z * v.z;
  precise float z = kept[i.y];
  return float4(made(v.x).a, taken(passed), z, v.w * v.w);
}
