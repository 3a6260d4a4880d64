// flags: -fspv-target-env=vulkan1.0
// error: a wave operation needs SPIR-V 1.3
RWBuffer<uint> sum;
[numthreads(8, 1, 1)] void main(uint id : SV_GroupIndex) { sum[0] = WaveActiveSum(id); }
