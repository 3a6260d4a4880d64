// A function that reaches a barrier is inlined whatever it asks.
// flat: 0 call; 2 barrier
__attribute__((noinline)) uint swap(local uint *shared, uint x) {
    shared[get_local_id(0)] = x;
    barrier(CLK_LOCAL_MEM_FENCE);
    return shared[get_local_id(0) ^ 1];
}
kernel void test(global uint *p) {
    p += 256 * get_global_id(0);
    local uint shared[8];
    p[0] = swap(shared, p[1]);
    barrier(CLK_LOCAL_MEM_FENCE);
}
