// Each component of a vector is checked on its own.
// global: 2
// arg: data=1,2,3,4,5,6
// strays: it reads past the buffer
// expect: 1 2 3 4 5 6 0 0
kernel void test(global int *result, global const int *data) {
    vstore4(vload4(get_global_id(0), data), get_global_id(0), result);
}
