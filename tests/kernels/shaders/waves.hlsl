// Four lanes fit in any device's wave.
// groups: 1
// expect: 10 1 0 7 0 2 3   10 1 8 7 0 1 3   10 2 0 7 1 4 3   10 6 8 7 1 3 3
RWStructuredBuffer<int> result;
[numthreads(4, 1, 1)] void main(uint id : SV_GroupIndex) {
  int value = id + 1;
  result[id * 7] = WaveActiveSum(value);
  result[id * 7 + 1] = WavePrefixProduct(value);
  if (id & 1) result[id * 7 + 2] = WaveActiveMax(value) * WaveReadLaneFirst(value);
  result[id * 7 + 3] = WaveActiveBallot(value < 4).x;
  result[id * 7 + 4] = WavePrefixCountBits(id == 1);
  result[id * 7 + 5] = QuadReadAcrossX(value);
  result[id * 7 + 6] = WaveReadLaneAt(value, 2) * WaveActiveAllTrue(value > 0);
}
