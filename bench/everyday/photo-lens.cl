// Corrects the bulge of a lens, with a blend of four pixels.
// global: 1024,768
// arg: in float[1024*768*4] random 0.01 1
// out: out float[1024*768*4] zeros
// arg: width int 1024
// arg: height int 768
// tolerance: 0.002
kernel void run(global const float4 *in, global float4 *out, int width, int height) {
    const int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    float2 centre = 0.5f * (float2)(width, height), d = (float2)(x, y) - centre;
    float2 from = clamp(centre + d * (1 - 1e-7f * dot(d, d)), 0, (float2)(width, height) - 2), part = from - floor(from);
    global const float4 *p = in + (int)from.y * width + (int)from.x;
    out[y * width + x] = mix(mix(p[0], p[1], part.x), mix(p[width], p[width + 1], part.x), part.y);
}
