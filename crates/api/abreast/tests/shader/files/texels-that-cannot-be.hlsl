// -spirv -T cs_6_0: Vulkan cannot write to either.
// error: the format R32i and the texture's type must agree in their sign
// error: Vulkan has no texels of `double`
[[vk::image_format("r32i")]] RWTexture2D<uint> counts;
RWBuffer<double> sums;
[numthreads(1, 1, 1)] void main() { counts[uint2(0, 0)] = 1; sums[0] = 1; }
