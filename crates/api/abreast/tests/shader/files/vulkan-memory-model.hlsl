// -spirv -T cs_6_0 -fspv-use-vulkan-memory-model: each access says that it is coherent.
// has: OpMemoryModel Logical Vulkan
// lacks: Coherent
// has: OpLoad * MakePointerVisible|NonPrivatePointer %uint_5
// has: OpStore * MakePointerAvailable|NonPrivatePointer %uint_2
// has: OpImageWrite * MakeTexelAvailable|NonPrivateTexel %uint_5
globallycoherent RWStructuredBuffer<uint> mail;
globallycoherent RWTexture2D<uint> picture;
groupshared uint seen;
[numthreads(4,1,1)] void main(uint3 t : SV_DispatchThreadID) {
  seen = mail[t.x];
  AllMemoryBarrierWithGroupSync();
  picture[t.xy] += seen;
  InterlockedAdd(mail[0], 1);
}
