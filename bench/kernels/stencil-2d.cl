// One step of heat diffusion on a plate whose edges stay fixed.
// global: 1024,1024
// arg: old float[1024*1024] random 0 100
// out: next float[1024*1024] zeros
// arg: width int 1024
// arg: height int 1024
// bytes: 8*1024*1024
kernel void diffuse(global const float *old, global float *next, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1);
    int at = y * width + x;
    if (x == 0 || y == 0 || x == width - 1 || y == height - 1) {
        next[at] = old[at];
        return;
    }
    float around = old[at - 1] + old[at + 1] + old[at - width] + old[at + width];
    next[at] = old[at] + 0.2f * (around - 4 * old[at]);
}
