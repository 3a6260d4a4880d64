// Ten items in groups of four: the last group has two, knows it, and passes a barrier.
// options: --options=-cl-std=CL3.0
// global: 10
// local: 4
// expect: 3443 3442 3441 3440 3447 3446 3445 3444 3429 3428
kernel void test(global int *result) {
    local int box[4];
    int me = get_local_id(0), size = get_local_size(0);
    box[me] = get_global_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    result[get_global_id(0)] = 1000 * get_num_groups(0) + 100 * get_enqueued_local_size(0) + 10 * size + box[size - 1 - me];
}
