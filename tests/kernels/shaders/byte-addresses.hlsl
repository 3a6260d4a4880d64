// Wider and narrower types than a word, at addresses that are not constant.
// options: --options=-enable-16bit-types -T cs_6_2
// groups: 1
// arg: bytes=8,0,1065353216,131073,0,0,0,0
// expect: 1 2 131073 1065353216 327680 8
RWByteAddressBuffer bytes;
RWStructuredBuffer<uint> result;
[numthreads(1, 1, 1)] void main() {
  uint at = bytes.Load(0), size;
  result[0] = bytes.Load<float>(at);
  result[1] = bytes.Load<uint16_t>(at + 6);
  uint64_t both = bytes.Load<uint64_t>(at);
  bytes.Store<uint64_t>(at + 8, both << 32 | both >> 32);
  bytes.Store<uint16_t>(at + 18, 5);
  uint3 words = bytes.Load3(at + 8);
  result[2] = words.x;
  result[3] = words.y;
  result[4] = words.z;
  bytes.GetDimensions(size);
  result[5] = size / 4;
}
