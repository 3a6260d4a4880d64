// The old values that lanes get from one counter are all different.
// global: 60
// expect: 40 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1
kernel void test(global int *result) {
    int id = get_global_id(0);
    if (id % 3 != 1)
        atomic_inc(&result[1 + atomic_inc(&result[0])]);
}
