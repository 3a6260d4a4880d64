// Independent chains of multiply-adds. Its best rate stands for the machine's arithmetic throughput.
// global: 65536
// out: result float[65536] zeros
// arg: scale float 0.999
// flops: 65536*512*8*2
kernel void multiply_add(global float *result, float scale) {
    float x = get_global_id(0) * 1e-5f;
    float a = x, b = x + 1, c = x + 2, d = x + 3, e = x + 4, f = x + 5, g = x + 6, h = x + 7;
    for (int i = 0; i < 512; i++) {
        a = a * scale + x; b = b * scale + x; c = c * scale + x; d = d * scale + x;
        e = e * scale + x; f = f * scale + x; g = g * scale + x; h = h * scale + x;
    }
    result[get_global_id(0)] = a + b + c + d + e + f + g + h;
}
