// An integer that is in no buffer does not become a way into the host.
// global: 4
// arg: address=0x7ffc00001000
// fault: write-through-a-forged-pointer.cl:7:
// fault: the kernel `test` wrote
kernel void test(ulong address) {
    *(global int *)address = 1;
}
