// -spirv -T cs_6_0 -Zpr: typedefs keep their order, also a pragma's; a byte-address buffer holds columns whatever is declared.
// groups: 1
// arg: by_columns=1,2,3,4
// arg: by_pragma=1,2,3,4
// arg: by_default=1,2,3,4
// arg: bytes=1,2,3,4
// expect: 3 3 2 3
RWStructuredBuffer<int> result;
using Columns = column_major int2x2;
StructuredBuffer<const Columns> by_columns;
StructuredBuffer<int2x2> by_default;
struct Held { int2x2 grid; };
ByteAddressBuffer bytes;
#pragma pack_matrix(column_major)
typedef int2x2 Captured;
#pragma pack_matrix(row_major)
StructuredBuffer<Captured> by_pragma;
[numthreads(1,1,1)] void main() {
  result[0] = by_columns[0][0][1];
  result[1] = by_pragma[0][0][1];
  result[2] = by_default[0][0][1];
  result[3] = bytes.Load<Held>(0).grid[0][1];
}
