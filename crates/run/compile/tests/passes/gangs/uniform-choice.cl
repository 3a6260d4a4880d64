// A choice between uniform floats is made in vectors, without a trip through the flags.
// remarks: 0 divergent-branch
// vector: 2 mask32 = float_less; 0 i32 = float_less
kernel void test(global float *p, float a, float b) {
    p[get_global_id(0)] *= a > 0 && b > 0 ? 4.0f : 2.0f;
}
