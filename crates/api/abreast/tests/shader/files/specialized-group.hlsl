// has: %width SpecId 3
// has: BuiltIn WorkgroupSize
[[vk::constant_id(3)]] const int width = 8;
RWStructuredBuffer<int> result;
[numthreads(width, 1, 1)] void main(uint id : SV_GroupIndex) { result[id] = width; }
