// The index passes from the greatest int to the least, and a 64-bit base brings only the first lanes back in range.
// global: 8
// arg: from=1,2,3,4,5,6,7,8
// arg: base=-2147483645
// arg: first=2147483645
// strays: the lanes after the wrap are outside
// expect: 1 2 3 0 0 0 0 0
kernel void test(global int *result, global const int *from, long base, uint first) {
    uint id = get_global_id(0);
    result[id] = (from + base)[(int)(first + id)];
}
