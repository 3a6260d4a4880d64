// -spirv -T cs_6_6 -fspv-target-env=vulkan1.3: stated numbers lie in buffers, and opaque types in variables.
// has: OpCapability StorageBuffer8BitAccess
// has: ArrayStride 1
// has: OpTypeCooperativeMatrixKHR %float %uint_3 %uint_16 %uint_16 %uint_2
// has: OpCooperativeMatrixLengthKHR %uint
// has: OpTypeVector %uchar 2
template <uint N> using Id = vk::integral_constant<uint, N>;
[[vk::ext_capability(39), vk::ext_capability(4448)]]
typedef vk::SpirvType<21, 1, 1, vk::Literal<Id<8> >, vk::Literal<Id<0> > > Byte;
using Tile [[vk::ext_capability(6022), vk::ext_capability(5345), vk::ext_extension("SPV_KHR_cooperative_matrix")]] =
    vk::SpirvOpaqueType<4456, float, Id<3>, Id<16>, Id<16>, Id<2> >;
[[vk::ext_type_def(7, 23)]] void define_pair([[vk::ext_reference]] Byte component, [[vk::ext_literal]] int count);
[[vk::ext_instruction(113)]] vk::ext_result_id<uint> widen(Byte value);
[[vk::ext_instruction(80)]] vk::ext_type<7> pair(Byte low, Byte high);
[[vk::ext_instruction(81)]] Byte half_of(vk::ext_type<7> both, [[vk::ext_literal]] uint index);
[[vk::ext_instruction(80)]] Tile filled(float value);
[[vk::ext_instruction(129)]] Tile add(Tile a, Tile b);
[[vk::ext_instruction(81)]] float first(Tile tile, [[vk::ext_literal]] uint index = 0);
template <typename T> uint __builtin_spv_CooperativeMatrixLengthKHR();
RWStructuredBuffer<Byte> bytes;
RWStructuredBuffer<float> result;
[[vk::ext_storage_class(4)]] uint shared_count;
[numthreads(32, 1, 1)] void main(uint id : SV_GroupIndex) {
  Byte byte = bytes[id];
  define_pair(byte, 2);
  shared_count = widen(half_of(pair(byte, bytes[0]), 1));
  Tile tiles[2] = {filled(1), filled(shared_count)};
  tiles[id & 1] = add(tiles[0], tiles[1]);
  result[id] = first(tiles[0]) * __builtin_spv_CooperativeMatrixLengthKHR<Tile>();
}
