// Nothing bounds this index.
// bytes: 4096
// vector: 1 check(
// remarks: 1 scatter; 0 gather; 1 check
kernel void test(global const int *index, global float *out) {
    out[index[get_global_id(0)]] = 1;
}
