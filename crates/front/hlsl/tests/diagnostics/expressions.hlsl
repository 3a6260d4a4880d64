struct S { int a; };
Texture2D<float4> picture;
float uniform_value;
int both(int a, float b) { return 0; }
int both(float a, int b) { return 1; }
void set(out int x) { x = 1; }
void f(float3 v, bool2 flags, S s, const int fixed) {
  missing = 1; // error: `missing` is not declared
  v.w = 1; // error: `float3` has no member `w`
  v.xx = 1; // error: it names a component twice
  v[3] = 1; // error: index 3 is outside `float3`
  float4 wide = v; // error: cannot convert `float3` to `float4`
  float2 narrow = v; // warning: `float3` is cut down to `float2`
  float3 few = float3(1, 2); // error: has 3 components, but 2 are given
  fixed++; // error: it is `const`
  uniform_value = 1; // error: declare the global `static`
  picture[uint2(0, 0)] = 1; // error: the resource is read-only
  picture.Store(0); // error: has no method `Store`
  flags && flags; // error: use `and`
  flags ? 1 : 2; // error: use `select`
  if (flags) {} // error: use `any` or `all`
  v & 1; // error: `&` needs integers
  s + s; // error: `S` has no `operator+`
  both(1, 1); // error: two forms of `both` fit this call equally well
  set(1); // error: it is not a variable
  dot(v); // error: no form of `dot` takes (float3)
  int length[v.x]; // error: expected a constant integer
  99999999999999999999; // error: fits in 64 bits
  int after = 1 +; // error: expected an expression
  break; // error: `break` is outside any loop
  switch (after) { case 1: case 1: break; } // error: already has this label
}
int g() { return; } // error: this function must return `int`
