// Lanes that count into the same bin update it once.
// remarks: 1 combined-atomic; 0 lane-atomic
kernel void test(global const int *keys, global int *bins, global int *ranks) {
    ranks[get_global_id(0)] = atomic_inc(&bins[keys[get_global_id(0)]]);
}
