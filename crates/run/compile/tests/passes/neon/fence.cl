// A fence is a full barrier, and is needed only for global memory.
// bytes: 65536
// width: 1
// neon: 1 dmb ish
kernel void test(global int *a) {
    a[0] = 1;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    a[1] = 1;
    mem_fence(CLK_LOCAL_MEM_FENCE);
}
