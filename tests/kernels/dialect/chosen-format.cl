// A format that a condition chooses, and values that are evaluated once.
// global: 2
// prints: even 0
// prints: odd 1
// only ours: in SPIR-V, a format is one constant
// expect: 1 2
kernel void test(global int *result) {
    int n = get_global_id(0);
    __builtin_printf(get_global_id(0) ? "odd %d\n" : "even %d\n", n++);
    result[get_global_id(0)] = n;
}
