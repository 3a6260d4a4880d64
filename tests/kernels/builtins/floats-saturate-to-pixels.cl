// Floats of every kind become bytes and shorts: a NaN gives zero, and the rest are clamped.
// global: 10
// expect: 0 0 0 0 200002 25400254 25500300 25565535 25565535 0
constant float numbers[] = {NAN, -INFINITY, -1e20f, -0.6f, 2.5f, 254.4f, 300.9f, 3e9f, INFINITY, -NAN};

kernel void test(global int *result) {
    float number = numbers[get_global_id(0)];
    result[get_global_id(0)] = 100000 * convert_uchar_sat_rte(number) + convert_ushort_sat(number);
}
