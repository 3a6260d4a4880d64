// A word at any byte cannot be interleaved, so each lane keeps a block of its own.
// local: 1
// remarks: 1 gather; 1 scatter
kernel void test(global int *p, int n, int m) {
    local char bytes[64];
    *(local int *)(bytes + n) = p[get_global_id(0)];
    p[get_global_id(0)] = *(local int *)(bytes + m);
}
