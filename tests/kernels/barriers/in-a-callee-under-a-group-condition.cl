// Groups take different branches, with different numbers of barriers, through a call.
// global: 16
// local: 2
// expect: -1 0 7 4 17 22 -50 -61 8 9 23 20 -54 -49 125 114
int exchange(local int *pair, int value) {
    pair[get_local_id(0)] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    value = pair[1 - get_local_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    return value;
}

kernel void test(global int *result) {
    int id = get_global_id(0);
    local int pair[2];
    int value = id;
    for (int i = 0; i < get_group_id(0) % 4; i++)
        value = exchange(pair, value * 2 + get_local_id(0));
    result[id] = get_group_id(0) % 3 ? value : -exchange(pair, value);
}
