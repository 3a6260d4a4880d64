// The inner update of a blocked factorisation.
// global: 1008,1008
// local: 16,16
// out: m float[1024*1024] random 0 1
// arg: n int 1024
kernel void update(global float *m, int n) {
    local float top[256], side[256];
    int x = get_local_id(0), y = get_local_id(1), row = (get_group_id(1) + 1) * 16 + y, column = (get_group_id(0) + 1) * 16 + x;
    top[y * 16 + x] = m[y * n + column];
    side[y * 16 + x] = m[row * n + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    float sum = 0;
    for (int i = 0; i < 16; i++) sum += side[y * 16 + i] * top[i * 16 + x];
    m[row * n + column] -= sum;
}
