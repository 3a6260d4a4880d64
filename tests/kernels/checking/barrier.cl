// Only some work-items reach a barrier.
// options: --check
// global: 4
// local: 4
// arg: result=zeros:4
// fault: only part of a work-group
// fault: barrier.cl:10:
kernel void test(global int *result) {
    if (get_local_id(0) < 3)
        barrier(CLK_LOCAL_MEM_FENCE);
    result[get_global_id(0)] = 1;
}
