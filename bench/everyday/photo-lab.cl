// From linear colour to lightness and two opposing colours.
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
    float4 xyz = (float4)(dot(pixel.xyz, (float3)(0.45f, 0.4f, 0.15f)), dot(pixel.xyz, (float3)(0.22f, 0.72f, 0.06f)),
                          dot(pixel.xyz, (float3)(0.02f, 0.12f, 0.86f)), 1);
    float4 f = xyz > 0.008856f ? cbrt(xyz) : (903.3f * xyz + 16) / 116;
    out[y * width + x] = (float4)(116 * f.y - 16, 500 * (f.x - f.y) + 500, 200 * (f.y - f.z) + 200, pixel.w);
}
