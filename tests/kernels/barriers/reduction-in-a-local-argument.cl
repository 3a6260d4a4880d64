// A tree of sums over a group that spans several gangs.
// global: 384
// local: 128
// arg: scratch=local:128
// expect: 690880 4868800 13241024
kernel void test(global int *result, local int *scratch) {
    int id = get_local_id(0);
    scratch[id] = get_global_id(0) * get_global_id(0);
    for (int step = get_local_size(0) / 2; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < step)
            scratch[id] += scratch[id + step];
    }
    if (id == 0)
        result[get_group_id(0)] = scratch[0];
}
