// A group's eight gangs run as one, so no barrier switches between them.
// remarks: 1 coarsened
// vector: 0 yield
kernel void test(global const float *values, global float *sums) {
    local float tile[64];
    int id = get_local_id(0);
    tile[id] = values[get_global_id(0)];
    for (int step = 32; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < step) tile[id] += tile[id + step];
    }
    if (id == 0) sums[get_group_id(0)] = tile[0];
}
