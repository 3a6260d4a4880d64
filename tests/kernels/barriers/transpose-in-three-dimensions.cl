// Local ids in three dimensions name every work-item of a group once.
// global: 6,2,4
// local: 3,2,2
// expect: 2 1 0 5 4 3 14 13 12 17 16 15 8 7 6 11 10 9 20 19 18 23 22 21 26 25 24 29 28 27 38 37 36 41 40 39 32 31 30
// expect: 35 34 33 44 43 42 47 46 45
kernel void test(global int *result) {
    local int box[2][2][3];
    int x = get_local_id(0), y = get_local_id(1), z = get_local_id(2);
    int id = (get_global_id(2) * 2 + get_global_id(1)) * 6 + get_global_id(0);
    box[z][y][x] = id;
    barrier(CLK_LOCAL_MEM_FENCE);
    result[id] = box[y][z][2 - x];
}
