// Counting, finding, packing and reinterpreting bits.
// groups: 1
// expect: 4 7 4 -1 -1 -1 2 40 15360 2 -1 127 255 70 -1 1 1072693248
RWStructuredBuffer<int> result;
[numthreads(1, 1, 1)] void main(uint id : SV_DispatchThreadID) {
  result[0] = countbits(0xf0 + id);
  result[1] = firstbithigh(0xf0 + id);
  result[2] = firstbitlow(0xf0 + id);
  result[3] = firstbithigh(id);
  result[4] = firstbitlow(id);
  result[5] = firstbithigh((int)id - 1);
  result[6] = firstbithigh((int)id - 8);
  result[7] = firstbitlow((uint64_t)(1 + id) << 40);
  result[8] = f32tof16(1.0f + id);
  result[9] = f16tof32(0x4000 + id);
  int4 bytes = unpack_s8s32(pack_clamp_s8(int4(-1, 300, id, 0)));
  result[10] = bytes.x; result[11] = bytes.y;
  result[12] = unpack_u8u32(pack_u8(uint4(511, 0, id, 0))).x;
  result[13] = dot4add_u8packed(0x04030201 + id, 0x08070605, 0);
  result[14] = sign(-2.5f - id);
  result[15] = isinf(asfloat(0x7f800000 + id));
  uint low, high;
  asuint(1.0l + id, low, high);
  result[16] = high + low;
}
