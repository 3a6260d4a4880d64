// Groups of one work-item interleave their local memory, so an index that they share is a vector access.
// local: 1
// remarks: 0 gather; 0 scatter
kernel void test(global float *p, int n) {
    local float4 atoms[32];
    for (int i = 0; i < 32; i++)
        atoms[i] = p[get_global_id(0) + 1024 * i];
    for (int i = 0; i < n; i++)
        p[get_global_id(0)] += atoms[i & 31].x * atoms[i & 31].w;
}
