// Statics are initialised in order for each thread, and a function's static only when it is first reached.
// groups: 1
// expect: 21 22 2  31 32 2
RWStructuredBuffer<int> result;
static int calls;
int ten() { calls++; return 10; }
static int base = ten();
static int unused = ten();
static const int twice = base * 2;
int count(int start) { static int n = start; return ++n; }
[numthreads(2, 1, 1)] void main(uint id : SV_DispatchThreadID) {
  result[3 * id] = count(twice + 10 * id);
  result[3 * id + 1] = count(500);
  result[3 * id + 2] = calls;
}
