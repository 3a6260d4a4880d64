// Reads and writes at several strides, where only the lanes that are off lie outside the buffer or the array.
// global: 16
// local: 16
// arg: data=1,2,3,4,5,6,7,8,9,10,11,12
// expect: 0 0 0 0 0 1134 4269 7404 10526 0 0 0 0 0 0 0
constant int table[4] = {100, 200, 300, 400};

kernel void test(global int *result, global const int *data) {
    local int tile[64];
    int id = get_global_id(0), row = id - 5;
    if (row >= 0 && row < 4) tile[63 - 20 * row] = 1000 * data[3 * row] + table[row];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (row >= 0 && row < 4) {
        int3 triple = vload3(row, data);
        uchar3 last_bytes = vload3(row + 12, (global const uchar *)data);
        result[id] = tile[63 - 20 * row] + 10 * triple.y + triple.z + data[row] + last_bytes.x + last_bytes.y + last_bytes.z;
    }
}
