// The cheapest way down a wall of costs, twenty rows at a time.
// global: 1024*256
// local: 256
// arg: wall int[20*221184] random 0 10
// arg: above int[221184] random 0 100
// out: below int[221184] zeros
// arg: columns int 221184
// arg: rows int 20
kernel void descend(global const int *wall, global const int *above, global int *below, int columns, int rows) {
    local int last[256];
    int t = get_local_id(0), x = get_group_id(0) * (256 - 2 * rows) - rows + t, best = 0;
    bool is_real = x >= 0 && x < columns;
    last[t] = is_real ? above[x] : 1 << 20;
    for (int i = 0; i < rows; i++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        bool computes = is_real && t > i && t < 255 - i;
        if (computes) best = min(min(last[t - 1], last[t]), last[t + 1]) + wall[i * columns + x];
        barrier(CLK_LOCAL_MEM_FENCE);
        if (computes) last[t] = best;
    }
    if (is_real && t >= rows && t < 256 - rows) below[x] = best;
}
