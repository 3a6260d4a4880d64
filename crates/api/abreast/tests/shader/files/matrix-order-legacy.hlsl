// -spirv -T cs_6_0 -fspv-use-legacy-buffer-matrix-order: a byte-address buffer holds rows.
// groups: 1
// arg: bytes=1,2,3,4
// expect: 2
RWStructuredBuffer<int> result;
ByteAddressBuffer bytes;
[numthreads(1,1,1)] void main() { result[0] = bytes.Load<int2x2>(0)[0][1]; }
