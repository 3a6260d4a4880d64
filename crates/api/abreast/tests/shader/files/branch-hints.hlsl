// -spirv -T ps_6_0: hints reach SPIR-V, and `[branch]` keeps a small `if` from becoming a select.
// count: 3 OpSelectionMerge * DontFlatten
// count: 1 OpSelectionMerge * Flatten
// has: OpLoopMerge * DontUnroll
// has: OpFunction * DontInline
Texture2D picture;
[noinline] float4 fetched(Texture2D from, int x) { return from.Load(x); }
float4 main(float4 c : COLOR, nointerpolation int n : N) : SV_Target {
  [branch] if (c.x > 0) c.y = 1;
  [flatten] if (c.y > 0) c += picture.Load(n);
  [fastopt] for (int i = 0; i < 3; i++) {
    [branch] if (c.z > i) break;
    c += fetched(picture, i);
  }
  [branch] switch (n) { case 0: c.w = 2; break; default: c.w = 3; }
  return c;
}
