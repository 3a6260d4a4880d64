// A sum that is kept in a register is read before its loop, also by lanes that never touch it and have no such element.
// global: 16
// arg: count=3
// expect: 3 3 3 3
kernel void test(global int *result, int count) {
    int id = get_global_id(0);
    for (int i = 0; i < count; i++)
        if ((id >> 2) * (i + 1) == 0) result[id] += i;
}
