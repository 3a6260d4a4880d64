// Heat in a chip: a tile with a halo takes two steps in local memory, and only its middle is kept.
// global: 86*16,86*16
// local: 16,16
// arg: power float[1024*1024] random 0 1
// arg: before float[1024*1024] random 320 340
// out: after float[1024*1024] zeros
// arg: side int 1024
// arg: steps int 2
kernel void heat(global const float *power, global const float *before, global float *after, int side, int steps) {
    local float t[16][16], p[16][16];
    int tx = get_local_id(0), ty = get_local_id(1), inner = 16 - 2 * steps;
    int x = get_group_id(0) * inner - steps + tx, y = get_group_id(1) * inner - steps + ty;
    bool is_inside = x >= 0 && x < side && y >= 0 && y < side;
    t[ty][tx] = is_inside ? before[y * side + x] : 330;
    p[ty][tx] = is_inside ? power[y * side + x] : 0;
    bool computes = false;
    float next = 0;
    for (int i = 1; i <= steps; i++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        computes = is_inside && tx >= i && tx < 16 - i && ty >= i && ty < 16 - i;
        if (computes)
            next = t[ty][tx] + 0.1f * (p[ty][tx] + t[ty - 1][tx] + t[ty + 1][tx] + t[ty][tx - 1] + t[ty][tx + 1] - 4 * t[ty][tx]);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (computes) t[ty][tx] = next;
    }
    if (computes) after[y * side + x] = next;
}
