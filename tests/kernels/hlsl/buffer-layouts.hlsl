// A buffer's matrices are column-major unless they say otherwise, and a byte-address buffer packs a struct tightly.
// groups: 1
// arg: words=1,2,3,4,5,6,7,8
// expect: 1 3 2 4  2 3 4 5 1  32 12
RWStructuredBuffer<int> result;
ByteAddressBuffer words;
struct Packed { uint first; uint3 rest; bool flag; };
struct Three { uint a; bool b; uint c; };
[numthreads(1, 1, 1)] void main() {
  uint2x2 m = words.Load<uint2x2>(0);
  result[0] = m._11; result[1] = m._12; result[2] = m._21; result[3] = m._22;
  Packed packed = words.Load<Packed>(4);
  result[4] = packed.first;
  for (int i = 0; i < 3; i++) result[5 + i] = packed.rest[i];
  result[8] = packed.flag;
  uint size;
  words.GetDimensions(size);
  result[9] = size;
  result[10] = sizeof(Three);
}
