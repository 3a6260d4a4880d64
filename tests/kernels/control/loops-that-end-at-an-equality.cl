// A counter may wrap on its way to the bound, and is seen after the loop.
// global: 4
// arg: step=19
// expect: 0 -1 0 0  19 -1 19 -19  38 -1 38 -38  57 -1 57 -57
kernel void test(global int *result, int step) {
    int id = get_global_id(0), n = id * step, down = 0, up = 0, back = 0;
    while (n--) down++;
    for (uint i = -20; i != id * step - 20; i++) up++;
    for (uint i = 0x80000005; i != 0x80000005 - id * step; i--) back--;
    vstore4((int4)(down, n, up, back), id, result);
}
