// With checking, an index cannot pass from one constant table into the next.
// options: --check
// global: 4
// arg: result=zeros:4
// fault: check-constant-neighbour.cl:11:
// fault: the kernel `test` read
constant int first[3] = {1, 2, 3}, second[4] = {4, 5, 6, 7};

kernel void test(global int *result) {
    int id = get_global_id(0);
    result[id] = first[id];
    result[id] += second[id];
}
