// An index that starts uniform, and varies from the second iteration on, stays a 32-bit index.
// remarks: 1 gather
// vector: 0 i64x8
kernel void test(global const int *next, global int *out, int steps) {
    int at = 0;
    for (int step = 0; step < steps; step++)
        at = next[at] + get_global_id(0);
    out[get_global_id(0)] = at;
}
