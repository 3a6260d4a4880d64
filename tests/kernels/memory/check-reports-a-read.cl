// With checking, a read past a buffer is a fault.
// options: --check
// global: 4
// arg: result=zeros:4
// arg: data=1,2,3
// fault: check-reports-a-read.cl:9:
// fault: the kernel `test` read
kernel void test(global int *result, global const int *data) {
    result[get_global_id(0)] = data[get_global_id(0)];
}
