// -spirv -T lib_6_9 -fspv-target-env=vulkan1.3: the message names the feature that is missing.
// error: `HitObject` is part of shader execution reordering
using namespace dx;
[shader("raygeneration")] void main() { HitObject nothing = HitObject::MakeNop(); MaybeReorderThread(nothing); }
