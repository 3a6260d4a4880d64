// Some work-items never reach the barrier, so each gang keeps its own place in the code.
// remarks: 0 coarsened
kernel void test(global float *values, int count) {
    local float tile[64];
    int id = get_local_id(0);
    if (id >= count) return;
    tile[id] = values[id];
    barrier(CLK_LOCAL_MEM_FENCE);
    values[id] = tile[count - 1 - id];
}
