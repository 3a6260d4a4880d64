// With checking, an index cannot pass from a local argument into the next.
// options: --check
// global: 4
// local: 4
// arg: first=local:3
// arg: second=local:4
// arg: result=zeros:4
// fault: check-local-neighbour.cl:13:
// fault: the kernel `test` wrote
kernel void test(global int *result, local int *first, local int *second) {
    int id = get_local_id(0);
    second[id] = id;
    first[id] = id;
    barrier(CLK_LOCAL_MEM_FENCE);
    result[id] = first[0] + second[0];
}
