// A test that an enclosing one has answered goes.
// flat: 1 if %
kernel void test(global uint *p) {
    p += 256 * get_global_id(0);
    int a = p[0], b = p[1];
    if (a < b && p[1] != 4) {
        if (a >= b) p[2] = 1;
        if (b != 4) p[3] = a;
    }
}
