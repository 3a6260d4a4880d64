// -spirv -T cs_6_0: a storage image of `half` or a `min16` type has a 16-bit format.
// has: OpTypeImage %float 2D 2 0 0 2 Rgba16f
// has: OpTypeImage %uint 2D 2 0 0 2 R16ui
// has: OpDecorate %counts RelaxedPrecision
RWTexture2D<half4> colours;
RWTexture2D<min16uint> counts;
[numthreads(1,1,1)] void main(uint2 at : SV_DispatchThreadID) { colours[at] = counts[at]; }
