// The partners of a butterfly are two runs, which need no gather unless the test for them fails.
// remarks: 1 guessed-stride; 0 gather
kernel void test(global const int *in, global int *out) {
    int id = get_global_id(0);
    out[id] = in[id] - in[id ^ 2];
}
