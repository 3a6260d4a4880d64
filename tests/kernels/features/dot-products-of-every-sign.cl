// Bytes with their top bits set, from memory and different in each lane, added to a running sum.
// options: --options=-cl-std=CL3.0
// global: 4
// arg: words=-2139062144,-1,25165567,16909060,2139062143
// expect: 130560 -130560 -512 512 162435 -637 31875 -124 2037 245 2037 247 1270 1270 1270 1273
kernel void test(global int *result, global const int *words) {
    int id = get_global_id(0);
    global const char4 *s = (global const char4 *)words + id;
    global const uchar4 *u = (global const uchar4 *)words + id;
    vstore4((int4)(dot(u[0], u[1]), dot(s[0], u[1]), dot(u[0], s[1]), dot(s[0], s[1]) + id), id, result);
}
