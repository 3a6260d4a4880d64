// -spirv -T cs_6_6 -fspv-extension=SPV_KHR_multiview: without the extension for quads, threads are renumbered.
// lacks: DerivativeGroup
// has: BuiltIn LocalInvocationIndex
// groups: 1
// expect: 111 110 113 112 101 100 103 102 131 130 133 132 121 120 123 122
RWStructuredBuffer<uint> result;
[numthreads(4,4,1)] void main(uint3 t : SV_DispatchThreadID, uint index : SV_GroupIndex) {
  result[index] = QuadReadAcrossDiagonal(100 + t.x + 10 * t.y);
}
