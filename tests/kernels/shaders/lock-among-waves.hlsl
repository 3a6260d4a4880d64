// Lanes take a lock, and wait for each other, inside a loop and a branch that hold wave operations.
// groups: 4
// waits: for a lock and for a flag
// expect: 288 0 96 4
globallycoherent RWStructuredBuffer<uint> result;
groupshared uint flag;
[numthreads(32, 1, 1)] void main(uint id : SV_GroupIndex) {
  if (id == 0) flag = 0;
  GroupMemoryBarrierWithGroupSync();
  for (uint round = 0; round < 3; round++) {
    if (id % 4 != round) {
      uint one = WaveActiveMax(1u), held = 1;
      while (held != 0) InterlockedCompareExchange(result[1], 0, 1, held);
      DeviceMemoryBarrier();
      result[0] += one;
      DeviceMemoryBarrier();
      InterlockedExchange(result[1], 0, held);
    } else {
      InterlockedAdd(result[2], WaveActiveMin(1u));
    }
  }
  if (WaveActiveAllTrue(id < 32)) {
    uint seen = 0;
    if (id == 0) {
      while (seen == 0) InterlockedOr(flag, 0, seen);
      InterlockedAdd(result[3], seen);
    }
    if (id == 3) InterlockedExchange(flag, 1, seen);
  }
}
