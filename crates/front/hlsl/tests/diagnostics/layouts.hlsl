[[vk::image_format("r32ui")]] RWTexture2D<float> mistyped; // error: this format cannot hold `float`
cbuffer Straddling { float2 a; [[vk::offset(12)]] float2 b; }; // error: do not allow `b` at this offset
struct Pair { float a, b; };
cbuffer Shifted { float c; [[vk::offset(8)]] Pair d; }; // error: do not allow `d` at this offset
[shader("compute")] [numthreads(1, 1, 1)] void main() {}
