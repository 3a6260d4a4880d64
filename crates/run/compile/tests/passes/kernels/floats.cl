// Float arithmetic keeps its order, and adding zero is not nothing.
// flat: 3 float_add; 1 float_multiply; 1 float_divide
#pragma OPENCL FP_CONTRACT OFF
kernel void test(global uint *p) {
    p += 256 * get_global_id(0);
    float x = (int)p[0];
    p[1] = as_uint((x + 1e8f) + -1e8f);
    p[2] = as_uint(-x * 1.0f + 0.0f);
    p[3] = as_uint(x / 4.0f);
    p[4] = as_uint(x / 3.0f);
}
