// A matrix product through tiles in local memory.
// global: 384,384
// local: 16,16
// arg: a float[384*384] random -1 1
// arg: b float[384*384] random -1 1
// out: c float[384*384] zeros
// arg: n int 384
// flops: 2*384*384*384
#define TILE 16

kernel void multiply(global const float *a, global const float *b, global float *c, int n) {
    local float left[TILE][TILE], right[TILE][TILE];
    int x = get_local_id(0), y = get_local_id(1);
    int column = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (int start = 0; start < n; start += TILE) {
        left[y][x] = a[row * n + start + x];
        right[y][x] = b[(start + y) * n + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++)
            sum += left[y][k] * right[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * n + column] = sum;
}
