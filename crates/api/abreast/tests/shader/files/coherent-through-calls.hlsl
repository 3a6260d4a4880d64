// -spirv -T cs_6_6: only the entry that passes through a coherent declaration is coherent; so is a coherent member; waits on textures and bytes stay.
// count: 2 OpName %ResourceDescriptorHeap
// count: 1 OpDecorate %ResourceDescriptorHeap* Coherent
// has: OpDecorate %views_flags Coherent
// lacks: OpDecorate %views_plain Coherent
// count: 2 OpLoopMerge
struct Shared { globallycoherent RWTexture2D<uint> flags; RWTexture2D<uint> plain; };
Shared views;
void wait(globallycoherent RWByteAddressBuffer mail) { while (mail.Load(0) == 0) {} }
[numthreads(1,1,1)] void main() {
  RWByteAddressBuffer mail = ResourceDescriptorHeap[0], log = ResourceDescriptorHeap[1];
  wait(mail);
  while (views.flags[uint2(0, 0)] == 0) {}
  log.Store(0, views.plain[uint2(0, 0)]);
}
