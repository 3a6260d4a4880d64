// A store or a loop with uniform operands does not run when no lane reaches it.
// global: 12
// arg: step=0
// expect: 0 1 2 3 4 5 6 7 8 9 10 11 0
kernel void test(global int *result, int step) {
    int id = get_global_id(0);
    if (id > 100) {
        result[12] = 99;
        result[1 << 20] = 99;
        for (int i = 0; i < 10; i += step)
            result[id]++;
    }
    result[id] += id;
}
