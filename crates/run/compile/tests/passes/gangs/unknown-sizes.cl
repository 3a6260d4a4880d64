// General code checks each access once for the whole gang.
// vector: 1 f32x8 = load(f32); 2 check(
// remarks: 2 contiguous; 2 check; 0 no-check
kernel void test(global const float *in, global float *out) {
    out[get_global_id(0)] = 2 * in[get_global_id(0)];
}
