// Program-scope variables start at their initial values or zero, and every work-group sees the same ones.
// options: --options=-cl-std=CL3.0
// global: 12
// local: 4
// expect: 112 66 0
global int tickets = 100;
int sum, untouched[3];
kernel void test(global int *result) {
    atomic_add(&sum, (int)get_global_id(0));
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    if (atomic_inc(&tickets) == 111)
        result[0] = atomic_add(&tickets, 0), result[1] = atomic_add(&sum, 0), result[2] = untouched[2];
}
