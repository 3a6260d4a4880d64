// Whole waves take the short way through sums; the result does not depend on their size.
// groups: 1
// expect: 2016 64
RWStructuredBuffer<uint> result;
[numthreads(64, 1, 1)] void main(uint id : SV_GroupIndex) {
  uint sum = WaveActiveSum(id), lane = WaveGetLaneIndex(), before = WavePrefixSum(lane);
  if (WaveIsFirstLane()) InterlockedAdd(result[0], sum);
  if (before == lane * (lane - 1) / 2) InterlockedAdd(result[1], 1);
}
