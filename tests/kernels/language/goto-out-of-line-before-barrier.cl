// Work-items that make a detour to the end of the function are waited for at the barrier that they come back to.
// global: 4
// local: 4
// expect: 103 2 101 0
kernel void test(global int *result) {
    local int shared[4];
    int me = get_local_id(0), value = me;
    if (me & 1) goto detour;
back:
    shared[me] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    result[me] = shared[3 - me];
    return;
detour:
    value += 100;
    goto back;
}
