// A loop that each work-item leaves at its own time. Points on the set's edge depend on how products are rounded.
// global: 512,384
// out: steps int[512*384] zeros
// arg: limit int 256
// outliers: 0.01
kernel void mandelbrot(global int *steps, int limit) {
    int x = get_global_id(0), y = get_global_id(1);
    float re = x * (3.0f / 512) - 2.1f, im = y * (3.0f / 512) - 1.125f;
    float a = 0, b = 0;
    int n = 0;
    while (n < limit && a * a + b * b < 4) {
        float next = a * a - b * b + re;
        b = 2 * a * b + im;
        a = next;
        n++;
    }
    steps[y * 512 + x] = n;
}
