// A parameter that an atomic acts on is the shared variable itself, and so is the object of a method.
// groups: 1
// expect: 28 8 -7
RWStructuredBuffer<int> result;
struct Tally { uint count; void add() { InterlockedAdd(count, 1); } };
groupshared uint sum;
groupshared Tally tally;
void accumulate(inout uint target, uint amount) { InterlockedAdd(target, amount); }
[numthreads(8, 1, 1)] void main(uint id : SV_GroupIndex) {
  if (id == 0) { sum = 0; tally.count = 0; }
  GroupMemoryBarrierWithGroupSync();
  accumulate(sum, id);
  tally.add();
  InterlockedMin(result[2], -(int)id);
  GroupMemoryBarrierWithGroupSync();
  result[0] = sum; result[1] = tally.count;
}
