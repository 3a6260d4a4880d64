// -spirv -T ps_6_6: accesses in branches, loops and a heap share one critical section, which is by sample if the shader is.
// has: OpExecutionMode %main SampleInterlockOrderedEXT
// count: 1 OpBeginInvocationInterlockEXT
// count: 1 OpEndInvocationInterlockEXT
// has: OpDecorate %ResourceDescriptorHeap Coherent
RasterizerOrderedStructuredBuffer<uint> heads;
float4 main(uint index : SV_SampleIndex, nointerpolation uint count : COUNT) : SV_Target {
  if (count == 7) discard;
  for (uint i = 0; i < count; i++) {
    if (heads[i] == index) return 1;
    heads[i] += 1;
  }
  RasterizerOrderedByteAddressBuffer log = ResourceDescriptorHeap[0];
  log.Store(0, count);
  return 0;
}
