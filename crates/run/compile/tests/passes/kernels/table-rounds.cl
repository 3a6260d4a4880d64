// Rounds that read a table by their number unroll, and the entries become constants. Reading it by data gains nothing.
// flat: 1 loop; 1 read(constant; 40 rotate_left
constant uint keys[16] = {3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3};
constant struct { uchar turn, spare; } turns[5] = {{10}, {7}, {11}, {17}, {18}};
kernel void test(global uint *p) {
    uint x = p[get_global_id(0)];
    for (int round = 0; round < 40; round++) {
        x += keys[round & 15];
        x = x << turns[round % 5].turn | x >> (32 - turns[round % 5].turn);
    }
    for (int round = 0; round < 40; round++) x = x * 3 + keys[(x ^ round) & 15];
    p[get_global_id(0)] = x;
}
