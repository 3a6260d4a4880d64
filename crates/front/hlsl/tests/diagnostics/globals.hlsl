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
