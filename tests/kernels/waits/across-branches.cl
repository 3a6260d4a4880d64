// One side of a branch waits for the other, and values from before the wait survive it.
// global: 64
// local: 32
// expect: 1 1 6262
kernel void test(global int *result) {
    volatile global int *flag = result + get_group_id(0);
    int id = get_global_id(0), kept = 3 * id;
    switch (id % 32) {
    case 31:
        atomic_xchg(flag, 1);
        break;
    case 0:
        for (int spins = 0; spins < 1 << 30; spins++)
            if (atomic_or(flag, 0)) break;
        kept += 17;
        break;
    default:
        do kept |= 0; while (!*flag);
        kept += 3;
    }
    atomic_add(result + 2, kept);
}
