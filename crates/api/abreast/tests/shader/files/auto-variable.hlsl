// -spirv -T cs_6_0 -HV 202x: a variable takes the type of its initialiser.
// groups: 1
// expect: 5
RWStructuredBuffer<int> result;
[numthreads(1,1,1)] void main() { auto pair = int2(2, 3); result[0] = pair.x + pair.y; }
