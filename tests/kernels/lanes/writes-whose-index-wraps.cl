// The work-items on one side of a wrap write, and the others, which point far outside, are off.
// global: 12
// arg: zero=0
// expect: 5 6 7 8 9 10 11 0 4 3 2 1 0 0 0 0 8 8 9 9 10 10 11 11
kernel void test(global int *result, uint zero) {
    uint id = get_global_id(0), rising = id + zero - 5, falling = 4 + zero - id, late = id + zero - 8;
    if (rising < 7) result[rising] = id;
    if (falling < 4) (result + 8)[falling] = id;
    if (late < 4) vstore2((int2)id, late, result + 16);
}
