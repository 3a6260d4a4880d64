// A read that is moved out of a loop and its `if` may be of a buffer that is absent or short.
// global: 16
// arg: bias=7
// arg: has_bias=0
// arg: n=40
// expect: 780 780 780 780 780 780 780 780 780 780 780 780 780 780 780 780
kernel void test(global int *result, global const int *bias, int has_bias, int n) {
    int id = get_global_id(0), sum = 0, wanted = has_bias + result[id];
    for (int k = 0; k < n; k++) {
        sum += k;
        if (wanted > k) sum += bias[id] * bias[5];
    }
    for (int k = 0; k < wanted; k++) sum += k * bias[id * id];
    result[id] = sum;
}
