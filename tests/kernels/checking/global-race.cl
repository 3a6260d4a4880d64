// Work-items of different groups write different values to one place.
// options: --check
// global: 4
// local: 2
// arg: result=zeros:4
// fault: has a data race
// fault: `result`
// fault: global-race.cl:10:
kernel void test(global int *result) {
    result[0] = get_global_id(0);
}
