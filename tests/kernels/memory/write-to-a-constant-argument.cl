// A `constant` buffer cannot be written through a cast.
// global: 4
// local: 4
// arg: result=zeros:4
// arg: table=1,2,3,4
// fault: the kernel `test` wrote
kernel void test(constant int *table, global int *result) {
    int id = get_global_id(0);
    ((global int *)(size_t)table)[id] = 9;
    result[id] = table[id];
}
