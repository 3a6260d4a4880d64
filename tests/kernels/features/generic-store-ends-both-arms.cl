// Both arms of a branch end with a store through one generic pointer.
// options: --options=-cl-std=CL3.0
// global: 4
// expect: 20 11 40 13
__attribute__((noinline)) void put(int *p, int id) {
    if (id & 1) *p = 10 + id % 5;
    else *p = 20 + 100 / (10 - id) * id - 2 * id;
}
kernel void test(global int *result) {
    int id = get_global_id(0), own;
    int *p = id < 2 ? (int *)&own : (int *)(result + id);
    put(p, id);
    result[id] = *p;
}
