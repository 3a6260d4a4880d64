// Work-items may all write the same value to one place, and may share a word by bytes.
// options: --check
// global: 4
// local: 2
// expect: 1 0 0 67305985
kernel void test(global int *result) {
    result[0] = 1;
    ((global char *)(result + 3))[get_global_id(0)] = get_global_id(0) + 1;
}
