// An exact match wins, then a splat, then a widening, then a change of kind; cutting a vector down comes last.
// groups: 1
// expect: 1 2 3 3 5 6 7 8 9 42 3
RWStructuredBuffer<int> result;
int kind(int x) { return 1; }
int kind(uint x) { return 2; }
int kind(float x) { return 3; }
int shape(float2 x) { return 4; }
int shape(int3 x) { return 5; }
int wide(double x) { return 6; }
int wide(int x) { return 0; }
int spread(float4 x) { return 7; }
int spread(int x) { return 0; }
int fallback(int a, int b = 5, int c = 2) { return a + b + c; }
int max(bool a, bool b, bool c) { return 42; }
[numthreads(1, 1, 1)] void main(uint id : SV_DispatchThreadID) {
  result[0] = kind(1);
  result[1] = kind(id);
  result[2] = kind(1.0);
  result[3] = kind((half)id);
  result[4] = shape(float3(1, 2, 3));
  result[5] = wide(1.0f);
  result[6] = spread(1.0f);
  result[7] = fallback(1);
  result[8] = fallback(1, 6);
  result[9] = max(true, true, true);
  result[10] = max(id, 3);
}
