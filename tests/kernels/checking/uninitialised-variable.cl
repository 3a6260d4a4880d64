// A variable is assigned on only one path.
// options: --check
// global: 4
// local: 4
// arg: result=zeros:4
// fault: put an uninitialised value in `result`
// fault: uninitialised-variable.cl:14:
kernel void test(global int *result) {
    int id = get_global_id(0), x;
    int2 pair;
    if (id > 1)
        x = 7;
    pair.x = x;
    result[id] = pair.x;
}
