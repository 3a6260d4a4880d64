// -spirv -T cs_6_0: a template is the argument of another.
// groups: 1
// expect: 3
RWStructuredBuffer<int> result;
template <typename T> struct Box { T v; };
template <template <typename> class Holder> struct OfInt { Holder<int> held; };
[numthreads(1,1,1)] void main() { OfInt<Box> b; b.held.v = 3; result[0] = b.held.v; }
