// -spirv -T cs_6_6 -fspv-target-env=vulkan1.2: a stated pointer passes through a struct, a loop and a choice.
// has: OpTypePointer PhysicalStorageBuffer %Item
// has: OpMemberDecorate %Item 1 Offset 4
// has: OpPhi %_ptr_PhysicalStorageBuffer_Item
// has: OpLoad %Item * Aligned 4
// has: OpAtomicSMax %int
template <uint N> using Word = vk::Literal<vk::integral_constant<uint, N> >;
template <typename T> using Address [[vk::ext_capability(5347)]] = vk::SpirvType<32, 8, 8, Word<5349>, T>;
template <typename T> using Shared = vk::SpirvOpaqueType<32, Word<4>, T>;
template <typename T, typename U> [[vk::ext_instruction(124)]] T bitcast(U value);
template <typename T> [[vk::ext_instruction(61)]]
T load(Address<T> from, [[vk::ext_literal]] uint aligned = 2, [[vk::ext_literal]] uint bytes = 4);
template <typename T> [[vk::ext_instruction(83)]] Shared<T> address_of([[vk::ext_reference]] T variable);
template <typename T> [[vk::ext_instruction(238)]] T atomic_max(Shared<T> at, uint scope, uint semantics, T value);
struct Item { int weight; uint2 next; };
struct Cursor { Address<Item> at; };
struct Push { Address<Item> first; uint steps; };
[[vk::push_constant]] Push push;
RWStructuredBuffer<int> result;
groupshared int heaviest;
[numthreads(4, 1, 1)] void main() {
  Cursor cursor = {push.first};
  for (uint step = 0; step < push.steps; step++) cursor.at = bitcast<Address<Item> >(load(cursor.at).next);
  heaviest = 0;
  atomic_max(address_of(heaviest), 2, 0, load(cursor.at).weight);
  result[0] = heaviest;
}
