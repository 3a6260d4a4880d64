// A write through a null pointer is dropped, and fails the launch.
// global: 4
// arg: result=null
// fault: write-through-null.cl:8:
// fault: the kernel `test` wrote
kernel void test(global int *result) {
    int id = get_global_id(0);
    result[id] = 1;
}
