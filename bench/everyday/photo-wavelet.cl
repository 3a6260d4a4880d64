// One level of an edge-aware wavelet: five by five taps, two pixels apart.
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
    const float taps[5] = {1 / 16.0f, 4 / 16.0f, 6 / 16.0f, 4 / 16.0f, 1 / 16.0f};
    float4 sum = 0, total = 0;
    for (int j = 0; j < 5; j++)
        for (int i = 0; i < 5; i++) {
            float4 other = in[clamp(y + 2 * (j - 2), 0, height - 1) * width + clamp(x + 2 * (i - 2), 0, width - 1)], d = other - pixel;
            float light = native_exp(-d.x * d.x), colour = native_exp(-d.y * d.y - d.z * d.z);
            float4 weight = taps[i] * taps[j] * (float4)(light, colour, colour, 1);
            sum += weight * other, total += weight;
        }
    out[y * width + x] = sum / total;
}
