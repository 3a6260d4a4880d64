// A gather and a scatter with negative indices fail the quick check, and are still in range.
// global: 8
// arg: steps=-1,2,-4,3,0,-2,1,-3
// arg: from=10,11,12,13,14,15,16,17
// arg: middle=4
// expect: 20 22 24 26 28 30 32 34
kernel void test(global int *result, global const int *steps, global const int *from, int middle) {
    int step = steps[get_global_id(0)];
    (result + middle)[step] = 2 * (from + middle)[step];
}
