// A write past a buffer fails the launch, and names its line.
// global: 17
// arg: result=zeros:16
// fault: write-past-the-end.cl:8:
// fault: the kernel `test` wrote
kernel void test(global int *result) {
    int id = get_global_id(0);
    result[id] = id;
}
