// Transposes a matrix through a padded tile.
// global: 1536,1536
// local: 16,16
// arg: input float[1536*1536] random 0 1
// out: output float[1536*1536] zeros
// arg: n int 1536
// bytes: 8*1536*1536
kernel void transpose(global const float *input, global float *output, int n) {
    local float tile[16][17];
    int x = get_local_id(0), y = get_local_id(1);
    int left = get_group_id(0) * 16, top = get_group_id(1) * 16;
    tile[y][x] = input[(top + y) * n + left + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    output[(left + y) * n + top + x] = tile[x][y];
}
