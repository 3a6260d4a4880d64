// `vstore` needs only the elements' alignment.
// options: --check
// global: 4
// local: 4
// expect: 0 5 5 0
kernel void test(global int *result) {
    vstore2((int2)5, 0, result + 1);
}
