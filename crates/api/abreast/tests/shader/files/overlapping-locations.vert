// error: overlaps
float4 main([[vk::location(0)]] float2x4 a : A, [[vk::location(1)]] float4 b : B) : SV_Position { return a[0] + b; }
