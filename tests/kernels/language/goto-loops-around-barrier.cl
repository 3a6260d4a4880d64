// A loop of gotos that work-items leave at different times ends before the barrier in the loop of gotos around it.
// global: 4
// local: 4
// expect: 12 9 6 3
kernel void test(global int *result) {
    local int shared[4];
    int me = get_local_id(0), total = 0, rounds = 3, left;
round:
    left = me;
again:
    total++;
    if (left-- > 0) goto again;
    shared[me] = total;
    barrier(CLK_LOCAL_MEM_FENCE);
    result[me] = shared[3 - me];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (--rounds) goto round;
}
