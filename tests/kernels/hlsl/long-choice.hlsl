// A chain of `?:` that is long enough to be laid out flat still takes the first arm that fits.
// groups: 1
// expect: 100 112 124 0
RWStructuredBuffer<int> result;
#define ONE(n) x <= n ? 100 + x :
#define FIVE(n) ONE(n) ONE(n + 1) ONE(n + 2) ONE(n + 3) ONE(n + 4)
[numthreads(4, 1, 1)] void main(uint id : SV_DispatchThreadID) {
  int x = 12 * id;
  result[id] = FIVE(0) FIVE(5) FIVE(10) FIVE(15) FIVE(20) 0;
}
