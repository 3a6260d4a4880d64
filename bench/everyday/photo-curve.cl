// A tone curve from a table, and a power law beyond its end.
// global: 1024,768
// arg: in float[1024*768*4] random 0.01 1
// out: out float[1024*768*4] zeros
// arg: width int 1024
// arg: height int 768
// arg: curve float[65536] random 0 1
// tolerance: 0.002
kernel void run(global const float4 *in, global float4 *out, int width, int height, global const float *curve) {
    const int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    float4 pixel = 1.05f * in[y * width + x];
    #define LOOK_UP(v) (v < 1 ? curve[clamp((int)(v * 65536), 0, 65535)] : 0.9f * powr(v, 0.4f))
    out[y * width + x] = (float4)(LOOK_UP(pixel.x), LOOK_UP(pixel.y), LOOK_UP(pixel.z), pixel.w);
}
