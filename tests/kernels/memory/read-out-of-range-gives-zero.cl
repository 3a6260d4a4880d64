// Reads before, after and far from a buffer give zero, and lanes in range keep their values.
// global: 12
// arg: data=1,2,3,4
// strays: it reads outside the buffer
// expect: 0 0 0 1 2 3 4 0 0 0 0 0
kernel void test(global int *result, global const int *data) {
    long id = get_global_id(0);
    result[id] = data[id - 3] + data[(id + 1) << 32] + data[-(id + 1) << 30];
}
