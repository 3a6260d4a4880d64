// A Julia set: a short loop with two ways out, which neighbours leave at different times.
// global: 4096,4096
// out: steps int[4096*4096] zeros
// arg: limit int 300
// outliers: 0.02
kernel void julia(global int *steps, int limit) {
    int x = get_global_id(0), y = get_global_id(1), n;
    float2 z = (float2)(x - 2048, y - 2048) / 1300;
    for (n = 0; n < limit; n++) {
        z = (float2)(z.x * z.x - z.y * z.y - 0.8f, 2 * z.x * z.y + 0.156f);
        if (dot(z, z) > 4) break;
    }
    steps[y * 4096 + x] = n;
}
