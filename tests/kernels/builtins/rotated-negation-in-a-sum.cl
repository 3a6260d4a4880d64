// A number is negated before it is rotated, not after.
// global: 2
// arg: result=2,4
// only ours: SPIR-V does not say that `result` is unsigned, so it is printed with signs
// expect: 4294967044 4294966533
kernel void test(global uint *result) {
    uint id = get_global_id(0);
    result[id] = rotate(0 - result[id], 8u) + (id + 5);
}
