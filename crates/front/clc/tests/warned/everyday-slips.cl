// Ten slips that are easy to make.
float f(int x) { if (x) return 1; }            // -Wreturn-type
kernel void test(global float *a, int n) {
    int i = get_global_id(0); float t[4];
    float4 v = (1, 2, 3, 4);                   // -Wunused-value
    if (i = n) a[0] = v.x;                     // -Wparentheses
    if (i < n); a[1] = f(i);                   // -Wempty-body
    a[2] == 1;                                 // -Wunused-comparison
    t[4] = 1;                                  // -Warray-bounds
    a[3] = i / 0;                              // -Wdivision-by-zero
    a[4] = i & 1 == 0;                         // -Wparentheses
    printf("%d\n", a[0]);                      // -Wformat
    printf("%d %d\n", i);                      // -Wformat-insufficient-args
}
