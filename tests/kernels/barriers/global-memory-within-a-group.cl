// A barrier orders global memory between the work-items of a group.
// global: 48
// local: 24
// expect: 18 19 20 21 22 23 24 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 42 43 44 45 46 47 48 25 26 27 28 29 30 31 32
// expect: 33 34 35 36 37 38 39 40 41
kernel void test(global int *result) {
    int id = get_global_id(0);
    result[id] = id + 1;
    barrier(CLK_GLOBAL_MEM_FENCE);
    int other = result[id / 24 * 24 + (id + 17) % 24];
    barrier(CLK_GLOBAL_MEM_FENCE);
    result[id] = other;
}
