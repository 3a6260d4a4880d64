// A call of a function that nothing defines fails the build.
// error: undefined-function.cl:7:17
// error: `elsewhere`
int elsewhere(int x);

kernel void test(global int *result) {
    result[0] = elsewhere(1);
}
