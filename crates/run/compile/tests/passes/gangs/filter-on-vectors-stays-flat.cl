// Neighbouring `float4`s are combined into one read, and still need no transpose.
// remarks: 1 untransposed
kernel void test(global const float4 *in, global float4 *out) {
    size_t id = get_global_id(0);
    out[id] = in[id] + 2 * in[id + 1] + in[id + 2];
}
