// Printed text comes in the order of work-items, from the lanes that reach the call.
// global: 5
// prints: 0 is even:  0.00 0,0
// prints: 2 is even:  0.50 2,-2
// prints: 4 is even:  1.00 4,-4
// expect: 0 1 2 3 4
kernel void test(global int *result) {
    int id = get_global_id(0);
    if (id % 2 == 0)
        printf("%d is %s: %5.2f %v2hld\n", id, "even", id / 4.0f, (int2)(id, -id));
    result[id] = id;
}
