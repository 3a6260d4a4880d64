// A blur along rows, through local memory with wings on both sides.
// global: 1024,768
// local: 256,1
// arg: in float[1024*768*4] random 0.01 1
// out: out float[1024*768*4] zeros
// arg: width int 1024
// arg: height int 768
// arg: row local 4*16*68
// arg: radius int 6
kernel void run(global const float4 *in, global float4 *out, int width, int height, local float4 *row, int radius) {
    const int x = get_global_id(0), y = get_global_id(1);
    int t = get_local_id(0);
    row[radius + t] = in[y * width + x];
    for (int i = t; i < radius; i += get_local_size(0)) {
        row[i] = in[y * width + max(x - t - radius + i, 0)];
        row[radius + get_local_size(0) + i] = in[y * width + min(x - t + (int)get_local_size(0) + i, width - 1)];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    float4 sum = 0;
    for (int i = -radius; i <= radius; i++) sum += row[radius + t + i] * (radius + 1 - abs(i));
    out[y * width + x] = sum;
}
