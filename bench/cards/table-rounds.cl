// Many short rounds that take a key and a rotation from constant tables.
// global: 524288
// out: results uint[524288] zeros
constant uint keys[16] = {3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3};
constant uchar turns[24] = {10, 7, 11, 17, 18, 3, 5, 16, 8, 21, 24, 4, 15, 23, 19, 13, 12, 2, 20, 14, 22, 9, 6, 1};
kernel void stir(global uint *results) {
    uint x = get_global_id(0), sum = 7;
    for (int round = 0; round < 240; round++) {
        x = rotate(x + keys[round & 15], (uint)turns[round % 24]) ^ sum;
        sum += x;
    }
    results[get_global_id(0)] = x;
}
