// Sums each group's elements by a tree in local memory.
// global: 2*1024*1024
// local: 256
// arg: values float[2*1024*1024] random 0 1
// out: sums float[8192] zeros
// arg: scratch local 1024
// bytes: 4*2*1024*1024
kernel void reduce(global const float *values, global float *sums, local float *scratch) {
    uint id = get_local_id(0);
    scratch[id] = values[get_global_id(0)];
    for (uint step = get_local_size(0) / 2; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < step)
            scratch[id] += scratch[id + step];
    }
    if (id == 0)
        sums[get_group_id(0)] = scratch[0];
}
