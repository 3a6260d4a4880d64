// groups: 2
// expect: 0 1011 2020 3031 102 1113 2122 3133
RWStructuredBuffer<uint> result;
[numthreads(2, 2, 1)]
void main(uint3 id : SV_DispatchThreadID, uint3 local : SV_GroupThreadID, uint3 group : SV_GroupID, uint index : SV_GroupIndex) {
  result[group.x * 4 + index] = index * 1000 + group.x * 100 + (local.y * 2 + local.x) * 10 + id.x;
}
