// Without the barrier, a work-item reads what its neighbour may not have written.
// options: --check
// global: 4
// local: 4
// arg: result=zeros:4
// fault: has a data race
// fault: another work-item
// fault: local-race.cl:15:
// fault: local-race.cl:16:
kernel void test(global int *result) {
    local int tile[4];
    int id = get_local_id(0);
    tile[id] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    tile[id] = id;
    result[id] = tile[(id + 1) % 4];
}
