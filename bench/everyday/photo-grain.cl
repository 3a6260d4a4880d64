// Adds grain, from a few rounds of a cipher on each place.
// global: 1024,768
// arg: in float[1024*768*4] random 0.01 1
// out: out float[1024*768*4] zeros
// arg: width int 1024
// arg: height int 768
// tolerance: 0.002
kernel void run(global const float4 *in, global float4 *out, int width, int height) {
    const int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    float4 pixel = in[y * width + x];
    uint a = x, b = y, sum = 0;
    for (int round = 0; round < 8; round++) {
        sum += 0x9e3779b9;
        a += ((b << 4) + 0xa341316c) ^ (b + sum) ^ ((b >> 5) + 0xc8013ea4);
        b += ((a << 4) + 0xad90777d) ^ (a + sum) ^ ((a >> 5) + 0x7e95761e);
    }
    float r = a / 4294967296.0f, noise = r < 0.5f ? sqrt(2 * r) - 1 : 1 - sqrt(2 - 2 * r);
    out[y * width + x] = clamp(pixel + 0.02f * noise, 0.0f, 1.0f);
}
