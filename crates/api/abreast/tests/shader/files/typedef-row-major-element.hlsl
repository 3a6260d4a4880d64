// -spirv -T cs_6_0: a buffer's element keeps the order of its typedef.
// lacks: RowMajor
// groups: 1
// arg: direct=1,2,3,4
// arg: named=1,2,3,4
// expect: 2 2
RWStructuredBuffer<int> result;
typedef row_major float2x2 ByRows;
StructuredBuffer<row_major float2x2> direct;
StructuredBuffer<ByRows> named;
[numthreads(1,1,1)] void main() { result[0] = direct[0][0][1]; result[1] = named[0][0][1]; }
