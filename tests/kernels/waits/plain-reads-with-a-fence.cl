// A chain of work-items that poll with plain reads and a fence.
// global: 64
// local: 32
// expect: 64
kernel void test(global int *result) {
    int id = get_global_id(0);
    do mem_fence(CLK_GLOBAL_MEM_FENCE); while (*result != id);
    *result = id + 1;
}
