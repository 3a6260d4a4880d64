// With no local size given, each work-item of a launch of prime size runs once.
// global: 10007
// expect: 10007 50065021
kernel void test(global int *result) {
    int id = get_global_id(0);
    atomic_inc(&result[0]);
    atomic_add(&result[1], id);
}
