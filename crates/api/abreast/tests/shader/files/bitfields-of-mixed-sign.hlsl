// -spirv -T cs_6_0: a bit-field of another sign starts a new word.
// has: ArrayStride 8
// has: OpMemberDecorate %Mixed 1 Offset 4
struct Mixed { uint low : 4; int high : 4; };
RWStructuredBuffer<Mixed> items;
[numthreads(1,1,1)] void main() { items[1].high = -1; }
