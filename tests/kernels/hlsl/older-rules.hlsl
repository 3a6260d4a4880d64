// Before HLSL 2021 both sides of `&&` and `?:` run, vectors may be conditions, and a loop's variable outlives it.
// groups: 1
// options: --options=-HV2018
// expect: 3 1 20 4
RWStructuredBuffer<int> result;
static int calls;
bool mark() { calls++; return true; }
[numthreads(1, 1, 1)] void main(uint id : SV_DispatchThreadID) {
  bool never = id == 1 && mark();
  never = never ? mark() : mark();
  int2 chosen = uint2(id, 1) == 0 ? int2(1, 2) : int2(10, 20);
  for (int i = 0; i < 3; i++) {}
  for (int i = 0; i < 4; i++) {}
  result[0] = calls; result[1] = chosen.x; result[2] = chosen.y; result[3] = i;
}
