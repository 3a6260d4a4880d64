// A gang first tests, in one step, whether any of its lanes would change an extreme that they share.
// vector: 1 i32x8 = signed_max; 1 atomic(compare_exchange)
// remarks: 1 combined-atomic; 0 lane-atomic
kernel void test(global const int *in, global int *greatest) {
    atomic_max(greatest, in[get_global_id(0)]);
}
