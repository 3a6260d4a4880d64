// A variable is used only on the path that assigns it, and a vector's unset part not at all.
// options: --check
// global: 4
// local: 4
// expect: 0 0 7 7
kernel void test(global int *result) {
    int id = get_global_id(0), x;
    int2 pair;
    if (id > 1)
        x = 7;
    pair.x = x;
    result[id] = id > 1 ? pair.x : 0;
}
