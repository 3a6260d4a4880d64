// -spirv -T cs_6_0: a read of a coherent buffer is never replaced by an earlier one.
// count: 2 OpLoad %uint
globallycoherent RWStructuredBuffer<uint> mail;
[numthreads(1,1,1)] void main() { uint first = mail[0]; while (mail[0] == first) {} }
