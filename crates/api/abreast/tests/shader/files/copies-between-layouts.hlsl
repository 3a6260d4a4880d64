// A struct has one type in a buffer and another in private and shared memory.
struct Item { float3 place; bool seen; int counts[3]; float2x3 turn; };
cbuffer Input { Item first; uint index; };
RWStructuredBuffer<Item> items;
groupshared Item pool[4];
static const int steps[] = {-1, 4, 9};
[numthreads(4, 1, 1)] void main(uint id : SV_GroupIndex) {
  Item own[2] = {first, items[id]};
  own[index].counts[id] += steps[id];
  own[index].turn[id][index] = items[1].turn[index][id];
  pool[id] = own[id & 1];
  GroupMemoryBarrierWithGroupSync();
  items[id] = pool[3 - id];
  items[id + 4] = (Item)0;
}
