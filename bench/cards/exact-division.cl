// A continued fraction: nothing but division of floats.
// global: 1048576
// out: results float[1048576] zeros
kernel void fraction(global float *results) {
    float x = get_global_id(0) * 1e-6f + 1, tail = 1;
    for (int k = 1; k < 48; k++) tail = x + k / tail;
    results[get_global_id(0)] = tail;
}
