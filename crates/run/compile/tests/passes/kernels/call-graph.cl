// A call graph that doubles at each level is not unfolded.
// flat: 1 kernel @
#define LEVEL(n, m) uint level##n(uint x) { return level##m(x + n) ^ level##m(x * 3); }
uint level0(uint x) { return x * x; }
LEVEL(1, 0) LEVEL(2, 1) LEVEL(3, 2) LEVEL(4, 3) LEVEL(5, 4) LEVEL(6, 5)
LEVEL(7, 6) LEVEL(8, 7) LEVEL(9, 8) LEVEL(10, 9) LEVEL(11, 10) LEVEL(12, 11)
LEVEL(13, 12) LEVEL(14, 13) LEVEL(15, 14) LEVEL(16, 15) LEVEL(17, 16) LEVEL(18, 17)
LEVEL(19, 18) LEVEL(20, 19) LEVEL(21, 20) LEVEL(22, 21) LEVEL(23, 22) LEVEL(24, 23)
LEVEL(25, 24) LEVEL(26, 25) LEVEL(27, 26) LEVEL(28, 27) LEVEL(29, 28) LEVEL(30, 29)
kernel void test(global uint *p) {
    p += 256 * get_global_id(0);
    p[0] = p[1] == 12345 ? level30(p[2]) : level3(p[2]);
}
