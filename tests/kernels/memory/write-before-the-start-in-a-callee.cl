// A pointer keeps its buffer through a call.
// global: 8
// arg: result=zeros:8
// fault: write-before-the-start-in-a-callee.cl:6:
// fault: the kernel `test` wrote
__attribute__((noinline)) void set(global int *place) { *place = 1; }

kernel void test(global int *result) {
    int id = get_global_id(0);
    set(result + id - 1);
}
