// Barriers still hold where work-items also wait for each other, in a function that asks not to be inlined.
// global: 64
// local: 32
// expect: 0 192 192
__attribute__((noinline)) void await(volatile local int *turn, int own) {
    while (*turn != own);
}

kernel void test(global int *result) {
    local int turn;
    int id = get_local_id(0);
    for (int round = 0; round < 3; round++) {
        if (id == 0) turn = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        await(&turn, id * (2 * round + 5) % 32);
        atomic_inc(result + 1);
        atomic_inc(&turn);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (turn == 32) atomic_inc(result + 2);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
