struct Block { float a; };
[[vk::binding(1)]] float4 loose; // error: has no binding of its own
[[vk::push_constant, vk::binding(1)]] Block pushed; // error: cannot be used together
[[vk::constant_id(0)]] static const int fixed = 1; // error: cannot be `static`
[[vk::ext_builtin_input(24)]] static uint3 groups; // error: must be `const`
[[vk::ext_builtin_output(0)]] float4 position; // error: must be `static`
[[vk::input_attachment_index(0)]] static SubpassInput earlier; // error: a subpass input cannot be `static`
string unset; // error: a string needs an initialiser
string text = "a";
void change() { text = "b"; } // error: a string never changes
StructuredBuffer<float> misfiled : register(u0); // error: needs a register of class `t`
cbuffer Misfiled : register(t0) { float inside; }; // error: needs a register of class `b`
static uniform float both; // error: a global cannot have `static`
ByteAddressBuffer bytes;
uint4 typed() { return bytes.Load4<float>(0); } // error: no form of `Load4`
float unaligned() { return vk::RawBufferLoad<float>(0, 3); } // error: a constant power of two
void raise(vk::BufferPointer<Block, 4> p) { vk::reinterpret_pointer_cast<Block, 16>(p); } // error: cannot raise
_Static_assert(asuint(1.0) == 0x3f800000 && asfloat(0xc0000000u) == -2, "bits are constant");
