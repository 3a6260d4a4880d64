// A counter that is equal in all running lanes differs between them after the loop.
// global: 16
// local: 16
// arg: limit=9
// expect: 8 16 24 32 32 32 40 40 40 48 48 48 56 56 56 56
kernel void test(global int *result, int limit) {
    int id = get_global_id(0), i, table[10];
    for (i = 0; i < limit; i++) {
        table[i] = i * 7;
        if (i * i > id * 3)
            break;
    }
    result[id] = table[i] + i;
}
