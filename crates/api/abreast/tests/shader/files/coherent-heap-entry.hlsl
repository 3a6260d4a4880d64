// -spirv -T cs_6_6: an entry of a heap is coherent if its variable is.
// has: OpDecorate %ResourceDescriptorHeap Coherent
globallycoherent static RWStructuredBuffer<uint> flags = ResourceDescriptorHeap[3];
[numthreads(1,1,1)] void main() { flags[1] = flags[0]; }
