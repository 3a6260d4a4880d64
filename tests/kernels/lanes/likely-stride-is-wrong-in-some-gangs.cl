// Clamped and wrapped indices are consecutive in most gangs, and a quotient is the same; the others must gather.
// global: 24
// arg: from=0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19
// arg: length=20
// expect: 0 100 200 301 402 503 604 705 806 907 1008 1109 1210 1311 1412 1513 1614 1715 1816 1917 10018 10119 10219 10319
kernel void test(global int *result, global const int *from, int length) {
    int id = get_global_id(0);
    result[id] = from[clamp(id - 2, 0, length - 1)] + 100 * from[id % length] + 10000 * from[id / length];
}
