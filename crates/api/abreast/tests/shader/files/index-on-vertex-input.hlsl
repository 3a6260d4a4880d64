// -spirv -T vs_6_0: only a colour has an index.
// error: `vk::index` is only for the colours
float4 main([[vk::location(0), vk::index(1)]] float4 p : P) : SV_Position { return p; }
