// A layer of a network: products in a 16 by 16 tile, summed down its columns by a tree.
// global: 16,16*8192
// local: 16,16
// arg: input float[16*8192] random 0 1
// arg: weights float[17*16*8192+32] random 0 1
// out: sums float[16*8192] zeros
// arg: hidden int 16
kernel void forward(global const float *input, global const float *weights, global float *sums, int hidden) {
    local float node[16], product[16 * 16];
    int group = get_group_id(1), x = get_local_id(0), y = get_local_id(1);
    if (x == 0) node[y] = input[16 * group + y];
    barrier(CLK_LOCAL_MEM_FENCE);
    product[y * 16 + x] = weights[(hidden + 1) * (16 * group + y + 1) + x + 1] * node[y];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int span = 2; span <= 16; span *= 2) {
        if (y % span == 0) product[y * 16 + x] += product[(y + span / 2) * 16 + x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (x == 0) sums[group * hidden + y] = product[y];
}
