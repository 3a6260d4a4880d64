// An atomic is checked as a write.
// global: 9
// arg: result=zeros:8
// fault: atomic-past-the-end.cl:8:
// fault: the kernel `test` wrote
kernel void test(global int *result) {
    int id = get_global_id(0);
    atomic_inc(&result[id]);
}
