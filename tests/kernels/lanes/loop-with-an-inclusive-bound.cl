// The last iteration of `<=` is a lane like any other, and a bound just below the greatest number ends too.
// global: 1
// arg: last=31
// expect: 15872 3
kernel void test(global int *result, int last) {
    int sum = 0, near_the_top = 0;
    for (int i = 0; i <= last; i++)
        for (int j = 0; j <= last; j++) sum += (i ^ j) + result[1];
    for (int i = INT_MAX - 3; i <= INT_MAX - 32 + last; i++) near_the_top += 1 + result[1];
    result[0] = sum, result[1] = near_the_top;
}
