// A test of an index proves the access under it in range.
// bytes: 4096
// vector: 0 check(
// remarks: 1 gather; 1 divergent-branch; 0 check
kernel void test(global const int *index, global const float *table, global float *out) {
    int at = index[get_global_id(0)];
    if (at >= 0 && at < 1024)
        out[get_global_id(0)] = table[at];
}
