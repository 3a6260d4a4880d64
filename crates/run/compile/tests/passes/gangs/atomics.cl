// Lanes that name one place update it once; the others take turns.
// vector: 2 atomic(add)
// remarks: 1 combined-atomic; 1 lane-atomic
kernel void test(global const int *in, global int *bins) {
    atomic_inc(bins);
    atomic_add(bins + in[get_global_id(0)], get_global_id(0));
}
