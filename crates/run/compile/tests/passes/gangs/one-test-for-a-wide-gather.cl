// The registers of a wide gang's indices are folded into one before they are compared with the limit.
// width: 32
// vector: 1 fold_parts
// remarks: 1 gather
kernel void test(global const int *at, global const float *in, global float *out) {
    out[get_global_id(0)] = in[at[get_global_id(0)]];
}
