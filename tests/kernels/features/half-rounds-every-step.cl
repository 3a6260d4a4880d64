// Each operation on half rounds to 11 bits, ties to even; overflow gives infinity and denormals are kept by conversions.
// options: --options=-cl-std=CL3.0
// global: 1
// local: 1
// expect: 2048 2052 2048 31744 13653 15360 11878 1
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL FP_CONTRACT OFF
kernel void test(global int *result) {
    half one = 1 + result[0], big = 2048 * one;
    half tie_down = big + one, tie_up = big + 3 * one, twice = tie_down + one;
    half endless = 300 * one * 300.0h;
    result[0] = tie_down, result[1] = tie_up, result[2] = twice;
    result[3] = as_ushort(endless);
    result[4] = as_ushort((half)((float)one / 3));
    result[5] = as_ushort(one), result[6] = as_ushort(0.1h);
    result[7] = as_ushort(convert_half(0x1p-24f * (float)one));
}
