// Short branches, early returns and short circuits become selects.
// flat: 0 if %; 0 block; 0 call
int pick(int a, int b) {
    if (a < 0) return b;
    if (a > 99) return a - b;
    return 5;
}
kernel void test(global uint *p) {
    p += 256 * get_global_id(0);
    int a = p[0], b = p[1];
    p[2] = pick(a, b) + (a > 3 && b < 9 ? a : b);
}
