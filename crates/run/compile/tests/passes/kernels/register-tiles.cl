// Tiles of vectors that are passed between helpers and indexed by nested counters all end up in registers.
// flat: 0 private; 1 loop; 0 call; 64 fma
#define ROWS 8
#define COLUMNS 2
void update(float4 tile[ROWS][COLUMNS], const float4 *a, const float *b) {
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < COLUMNS; column++) tile[row][column] += a[column] * b[row];
}
kernel void test(global uint *p) {
    p += 256 * get_global_id(0);
    float4 tile[ROWS][COLUMNS], a[COLUMNS];
    float b[ROWS];
    for (int i = 0; i < ROWS * COLUMNS; i++) tile[i / COLUMNS][i % COLUMNS] = 0;
    for (int k = 0; k < 12; k++) {
        for (int i = 0; i < COLUMNS; i++) a[i] = convert_float4(vload4(k + i, p));
        for (int i = 0; i < ROWS; i++) b[i] = p[64 + k + i];
        update(tile, a, b);
    }
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < COLUMNS; column++) vstore4(as_uint4(tile[row][column]), row * COLUMNS + column, p);
}
