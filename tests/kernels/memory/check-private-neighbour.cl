// With checking, a pointer cannot pass from one private array into the next, even in a callee.
// options: --check
// global: 5
// arg: result=zeros:5
// fault: check-private-neighbour.cl:7:
// fault: the kernel `test` wrote
__attribute__((noinline)) void set(int *array, int at) { array[at] = 1; }

kernel void test(global int *result) {
    int id = get_global_id(0);
    int first[4] = {0}, second[4] = {0};
    set(first, id);
    set(second, id % 4);
    result[id] = first[id % 4] + second[id % 4];
}
