// An index that a counted loop moves on stays consecutive, and in range.
// global: 64
// bytes: 25600
// vector: 1 f32x8 = load(f32); 0 check(
// remarks: 0 gather; 0 check; 0 divergent-loop
kernel void test(global const float *in, global float *out) {
    float sum = 0;
    for (int layer = 0, at = get_global_id(0); layer < 100; layer++, at += 64)
        sum += in[at];
    out[get_global_id(0)] = sum;
}
