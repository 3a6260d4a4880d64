// dot of four 8-bit integers in each mix of signs, and the accumulating form saturating both ways.
// options: --options=-cl-std=CL3.0
// global: 1
// local: 1
// expect: 2550 -130 -750 -750 2147483647 -2147483648 -1
kernel void test(global int *result) {
    uchar4 full = (uchar4)(255 - result[0]), small = (uchar4)(1, 2, 3, 4), mixed = (uchar4)(200, 100, 250, 0);
    char4 signs = (char4)(-128, 127, -1, -126), tiny = (char4)(-1, 2, -3, 4);
    result[0] = dot(full, small);
    result[1] = dot(signs, (char4)(1, 1, 3, 1));
    result[2] = dot(mixed, tiny);
    result[3] = dot(tiny, mixed);
    result[4] = dot_acc_sat(signs, signs, INT_MAX - 5);
    result[5] = dot_acc_sat(mixed, tiny, INT_MIN + 5);
    result[6] = dot_acc_sat(full, small, UINT_MAX - 5);
}
