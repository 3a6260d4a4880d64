// A loop that is tested at its end runs once even if its counter starts at its bound, or past it.
// global: 5
// arg: bound=2
// expect: 3 2 3 4 5
kernel void test(global int *result, int bound) {
    int i = get_global_id(0), sum = 0;
    do sum += i + 1 + result[get_global_id(0)];
    while (++i < bound);
    result[get_global_id(0)] = sum;
}
