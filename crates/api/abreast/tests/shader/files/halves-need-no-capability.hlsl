// Packing halves must work on devices without 16-bit types, and a signed remainder must avoid OpSRem.
// has: PackHalf2x16
// has: UnpackHalf2x16
// lacks: Float16
// lacks: Int16
// lacks: OpSRem
RWStructuredBuffer<uint2> data;
[numthreads(1, 1, 1)] void main() { data[0] = f32tof16(f16tof32(data[1] >> 16) * 3) + int2(data[2]) % int2(data[3]); }
