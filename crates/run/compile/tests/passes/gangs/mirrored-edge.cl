// An index that is mirrored at both edges probably keeps its stride.
// remarks: 1 guessed-stride; 0 gather
kernel void test(global const float *in, global float *out, int last) {
    int x = get_global_id(0) - 3;
    out[get_global_id(0)] = in[min(2 * last - x, max(x, -x))];
}
