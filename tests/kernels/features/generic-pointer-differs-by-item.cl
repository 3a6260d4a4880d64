// One unqualified pointer is global, local or private according to the work-item; to_global and its kin give it back.
// options: --options=-cl-std=CL3.0
// global: 6
// local: 6
// expect: 1011 1112 1213 1014 1115 1216
void bump(int *p, int by) { *p += by; }
kernel void test(global int *result) {
    local int shared[6];
    int me = get_global_id(0), own = 10;
    result[me] = shared[me] = 10;
    int *p = me % 3 == 0 ? (int *)&result[me] : me % 3 == 1 ? (int *)&shared[me] : (int *)&own;
    bump(p, me + 1);
    int value = me % 3 == 0 ? *to_global(p) : me % 3 == 1 ? 100 + *to_local(p) : 200 + *to_private(p);
    result[me] = 1000 + value;
}
