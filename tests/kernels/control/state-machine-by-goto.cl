// Lanes are in different states of a machine made of `goto`s, whose loop has two entries.
// global: 17
// expect: 1 1 161 1 33 161 6777 1 2496 33 1079 161 545 6777 4572 1 4641
kernel void test(global int *result) {
    int id = get_global_id(0);
    int n = id + 1, trail = 0;
    if (n % 2)
        goto odd;
even:
    trail = trail * 2 % 9973;
    n /= 2;
    if (n % 2 == 0)
        goto even;
odd:
    trail = (trail * 2 + 1) % 9973;
    if (n != 1) {
        n = 3 * n + 1;
        goto even;
    }
    result[id] = trail;
}
