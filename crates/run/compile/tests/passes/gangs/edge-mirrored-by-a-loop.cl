// An index that a loop mirrors until it is inside probably keeps its stride.
// remarks: 1 guessed-stride; 0 gather
kernel void test(global const float *in, global float *out, int length) {
    int x = get_global_id(0) - 3;
    while (x < 0 || x >= length)
        x = x < 0 ? -x : 2 * length - 2 - x;
    out[get_global_id(0)] = in[x];
}
