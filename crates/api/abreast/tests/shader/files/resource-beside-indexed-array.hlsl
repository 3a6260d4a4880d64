// -spirv -T cs_6_0: `source` only ever stands for one global, whatever is stored in the array beside it.
// groups: 1
// arg: numbers=4,5
// expect: 11
RWStructuredBuffer<int> result;
StructuredBuffer<int> numbers;
struct Walker { StructuredBuffer<int> source; int stack[2]; };
[numthreads(1,1,1)] void main(uint3 t : SV_DispatchThreadID) {
  Walker w;
  w.source = numbers;
  w.stack[t.x] = 7;
  result[0] = w.stack[0] + w.source[0];
}
