// A write outside the frame fails the launch.
// global: 8
// arg: result=zeros:8
// fault: write-past-private-memory.cl:9:
// fault: the kernel `test` wrote
kernel void test(global int *result) {
    int id = get_global_id(0);
    int array[4] = {1, 2, 3, 4};
    array[id * 100000] = 5;
    result[id] = array[id % 4];
}
