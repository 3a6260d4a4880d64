// Private arrays, pointers, truth values and doubles keep their values across barriers.
// global: 40
// local: 40
// expect: 11 1020 193 3200 5 5000 157 7160 9 9000 121 11120 303 13300 15 15000 267 17260 19 19000 231 21220 413 23400
// expect: 25 25000 377 27360 29 29000 341 31320 123 33100 35 35000 87 37060 39 39000
kernel void test(global int *result) {
    int id = get_global_id(0);
    local int ring[40];
    int history[5] = {0}, *next = history + id % 2;
    bool is_odd = id & 1;
    double half_id = id / 2.0;
    for (int turn = 0; turn < 3; turn++) {
        ring[id] = id + turn;
        barrier(CLK_LOCAL_MEM_FENCE);
        *next++ = ring[(id + 7 * turn + 1) % 40];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    result[id] = history[0] + 10 * history[id % 5] + (is_odd ? half_id * 2000 : 0);
}
