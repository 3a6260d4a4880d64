// A write past a local array fails the launch, although another follows it.
// global: 4
// local: 4
// arg: result=zeros:4
// fault: wrote outside a local variable of 16 bytes
// fault: `a`
kernel void test(global int *result) {
    local int a[4], b[4];
    int id = get_global_id(0);
    b[id] = 2, a[id + 1] = 99;
    barrier(CLK_LOCAL_MEM_FENCE);
    result[id] = a[id] + b[id];
}
