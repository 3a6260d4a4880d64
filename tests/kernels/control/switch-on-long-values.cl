// Cases that differ only in their high bits stay apart, and fall through.
// global: 10
// expect: 11 1100 1100 10 1000 -5 1100 1100 1100 1100
kernel void test(global int *result) {
    int id = get_global_id(0);
    int sum = 0;
    switch ((long)(id - 3) << 32 | (id & 1)) {
    case -(3L << 32): sum += 1;
    case 1: sum += 10; break;
    default: sum += 100;
    case 1L << 32: sum += 1000; break;
    case (2L << 32) + 1: sum = -5;
    }
    result[id] = sum;
}
