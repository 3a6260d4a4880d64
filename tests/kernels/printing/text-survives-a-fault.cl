// What a kernel printed is shown even if it faults.
// global: 1
// arg: result=zeros:1
// prints: before
// fault: text-survives-a-fault.cl:9:
// fault: the kernel `test` wrote
kernel void test(global int *result) {
    printf("before\n");
    result[1] = 1;
}
