// A recursive blur down each column, and back up.
// global: 1024
// local: 64
// arg: in float[1024*768*4] random 0 1
// out: out float[1024*768*4] zeros
// arg: width int 1024
// arg: height int 768
kernel void run(global const float4 *in, global float4 *out, int width, int height) {
    int x = get_global_id(0);
    float4 previous = 0, first = 0, second = 0;
    for (int y = 0; y < height; y++) {
        float4 here = clamp(in[y * width + x], 0.0f, 1.0f), next = 0.2f * here + 0.1f * previous + 0.5f * first - 0.1f * second;
        previous = here, second = first, out[y * width + x] = first = next;
    }
    previous = first = second = 0;
    for (int y = height - 1; y >= 0; y--) {
        float4 next = 0.2f * previous + 0.5f * first - 0.1f * second;
        previous = in[y * width + x], second = first, first = next;
        out[y * width + x] += next;
    }
}
