// -spirv -T cs_6_0 -HV 202x: each instance is a variable of its own.
// groups: 1
// expect: 4 16
RWStructuredBuffer<int> result;
template <typename T> static const int bytes_of = sizeof(T);
[numthreads(1,1,1)] void main() { result[0] = bytes_of<int>; result[1] = bytes_of<float4>; }
