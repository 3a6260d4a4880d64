// The parser recovers, and reports more than the first error.
// error: several-errors.cl:6:17
// error: `missing`
// error: `absent`
kernel void test(global int *result) {
    result[0] = missing;
    result[1] = absent;
}
