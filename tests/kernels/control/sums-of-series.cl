// clang's optimiser turns these into arithmetic on integers of 33 and of 2 bits, and into a vector of truths as a number.
// global: 6
// expect: 17 1004 21 1012 1023 1014
kernel void test(global int *result) {
    int id = get_global_id(0), sum = 0;
    for (int i = 0; i < id; i++) sum += i;
    switch (id & 3) {
    case 0: sum += 17; break;
    case 1: sum += 4; break;
    case 2: sum += 20; break;
    case 3: sum += 9; break;
    }
    result[id] = sum + (any((int4)(1, 3, 4, 5) == id) ? 1000 : 0);
}
