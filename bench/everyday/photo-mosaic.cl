// Fills in green where a sensor has red or blue, along the smoother direction.
// global: 1024,768
// arg: in float[1024*768*4] random 0.01 1
// out: out float[1024*768*4] zeros
// arg: width int 1024
// arg: height int 768
kernel void run(global const float4 *in, global float4 *out, int width, int height) {
    const int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    if (x < 2 || y < 2 || x >= width - 2 || y >= height - 2) return;
    global const float *raw = (global const float *)in + y * width + x;
    int colour = 0x94949494u >> (((y << 1 & 14) + (x & 1)) << 1) & 3;
    float4 pixel = (float4)(colour == 0 ? *raw : 0, *raw, colour == 2 ? *raw : 0, 0);
    if (colour != 1) {
        float across = fabs(raw[-1] - raw[1]) + fabs(raw[-2] - raw[2]), down = fabs(raw[-width] - raw[width]) + fabs(raw[-2 * width] - raw[2 * width]);
        if (across > down) pixel.y = 0.5f * (raw[-width] + raw[width]);
        else pixel.y = 0.5f * (raw[-1] + raw[1]);
    }
    out[y * width + x] = pixel;
}
