// Constant data cannot be written through a cast.
// global: 4
// local: 4
// arg: result=zeros:4
// fault: the kernel `test` wrote through a pointer
constant int table[4] = {1, 2, 3, 4};

kernel void test(global int *result) {
    int id = get_global_id(0);
    ((global int *)(size_t)table)[id] = 9;
    result[id] = table[id];
}
