// -spirv -T cs_6_6 -fspv-target-env=vulkan1.3: the neighbour in a quad is the thread above or below.
// has: OpExecutionMode %main DerivativeGroupQuadsKHR
// groups: 1
// expect: 10 11 0 1
RWStructuredBuffer<uint> result;
[numthreads(8,2,1)] void main(uint3 t : SV_GroupThreadID) {
  uint other = QuadReadAcrossY(t.x + 10 * t.y);
  if (t.x < 2) result[2 * t.y + t.x] = other;
}
