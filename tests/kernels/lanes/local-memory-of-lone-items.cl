// Groups of one work-item share a gang, and each has local memory of its own. A read past an array gives zero.
// global: 11
// local: 1
// strays: it reads past an array
// arg: extra=local:5
// expect: 11 1114 2217 3320 4473 5516 6619 7722 8825 9978 11021
kernel void test(global int *result, local short *extra) {
    local char bytes[5];
    local long longs[5];
    int id = get_global_id(0);
    for (int i = 0; i < 5; i++) {
        bytes[i] = id + i;
        extra[i] = 100 * id + i;
        longs[i] = (1000L * id << 32) + 7;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    int own = id % 5;
    if (own == 4)
        bytes[4] += 50;
    result[id] = bytes[own] + extra[own] + (longs[own] >> 32) + (int)longs[3] + extra[4] % 100 + bytes[5 + own];
}
