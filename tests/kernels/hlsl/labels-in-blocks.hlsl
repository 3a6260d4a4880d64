// A label may stand in a block within its switch.
// groups: 1
// expect: 11 10 100 0
RWStructuredBuffer<int> result;
[numthreads(4, 1, 1)] void main(uint id : SV_DispatchThreadID) {
  int sum = 0;
  switch (id) {
    case 0: { sum += 1; case 1: int ten = 10; sum += ten; break; }
    case 2: sum = 100;
  }
  result[id] = sum;
}
