// A barrier is one switch of gangs, and so is the group's end. The last gang is short, so they are not joined.
// local: 60
// global: 960
// vector: 2 yield
// remarks: 0 waits; 0 gather
kernel void test(global int *p) {
    local int shared[64];
    shared[get_local_id(0)] = p[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    p[get_global_id(0)] = shared[59 - get_local_id(0)];
}
