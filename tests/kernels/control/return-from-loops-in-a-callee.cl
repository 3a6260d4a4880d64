// Lanes return from any depth of a function that is not inlined, each with its own value.
// global: 24
// local: 3
// expect: -85 1101 1202 1303 0 1505 2307 -85 2408 0 2509 -85 3411 -85 0 3512 4413 -85 -85 0 4514 -85 -85 -85
__attribute__((noinline)) int find(int wanted, int *tries) {
    for (int a = 1; a < 6; a++)
        for (int b = a; b < 6; b++) {
            ++*tries;
            if (a * b == wanted)
                return 10 * a + b;
        }
    return -1;
}

kernel void test(global int *result) {
    int id = get_global_id(0);
    int tries = 0;
    result[id] = id % 5 == 4 ? 0 : find(id, &tries) * 100;
    result[id] += tries;
}
