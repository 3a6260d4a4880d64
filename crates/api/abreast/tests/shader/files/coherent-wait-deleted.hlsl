// -spirv -T cs_6_0: a loop that waits on a coherent buffer stays.
// has: OpLoopMerge
globallycoherent RWStructuredBuffer<uint> mail;
[numthreads(1,1,1)] void main() { [allow_uav_condition] while (mail[0] == 0) {} mail[2] = mail[1]; }
