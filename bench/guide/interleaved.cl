// The same work as `chunks.cl`, but neighbouring work-items take neighbouring pixels.
// global: 4112
// arg: in float[4112*64] random 0 1
// out: out float[4112*64] zeros
kernel void brighten(global const float *in, global float *out) {
    for (int k = 0; k < 64; k++) {
        int at = k * get_global_size(0) + get_global_id(0);
        out[at] = in[at] * (2 - in[at]);
    }
}
