// A lane that leaves a loop early keeps its own values.
// global: 19
// expect: 0 1 102 503 1404 3005 5506 9107 14008 20409 28510 38511 50612 65013 81914 101515 124016 149617 178518
kernel void test(global int *result) {
    int id = get_global_id(0);
    int sum = 0, i = 0;
    for (; i < id; i++)
        sum += i * i;
    result[id] = sum * 100 + i;
}
