// -spirv -T cs_6_0: a default argument that the call does not use is not converted to the deduced type.
// groups: 1
// expect: 2
RWStructuredBuffer<int> result;
struct One { int get() { return 1; } static One make() { One o; return o; } };
struct Two { int get() { return 2; } };
template <typename T> int ask(T from = One::make()) { return from.get(); }
[numthreads(1,1,1)] void main() { Two two; result[0] = ask(two); }
