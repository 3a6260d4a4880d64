// A write outside the local block fails the launch.
// global: 8
// local: 4
// arg: result=zeros:8
// fault: write-past-local-memory.cl:10:
// fault: the kernel `test` wrote
kernel void test(global int *result) {
    int id = get_global_id(0);
    local int tile[4];
    tile[get_local_id(0) * 100000] = id;
    barrier(CLK_LOCAL_MEM_FENCE);
    result[id] = tile[0];
}
