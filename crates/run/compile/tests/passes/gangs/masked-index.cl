// An index from memory is a gather, which needs no check once a mask bounds it.
// bytes: 4096
// vector: 0 check(
// remarks: 1 gather; 0 scatter; 0 check
kernel void test(global const int *index, global const float *table, global float *out) {
    out[get_global_id(0)] = table[index[get_global_id(0)] & 1023];
}
