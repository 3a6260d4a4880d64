// An inclusive prefix sum within each group, doubling the distance at each step.
// global: 1024*1024
// local: 128
// arg: values uint[1024*1024] random 0 1000
// out: sums uint[1024*1024] zeros
// bytes: 8*1024*1024
kernel void scan(global const uint *values, global uint *sums) {
    local uint partial[128];
    int id = get_local_id(0);
    partial[id] = values[get_global_id(0)];
    for (int distance = 1; distance < 128; distance *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        uint before = id >= distance ? partial[id - distance] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        partial[id] += before;
    }
    sums[get_global_id(0)] = partial[id];
}
