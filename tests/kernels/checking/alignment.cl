// A vector is stored through a pointer that is aligned only for its elements.
// options: --check
// global: 4
// local: 4
// arg: result=zeros:4
// fault: misaligned access to `result`
// fault: byte offset 4
// fault: alignment.cl:10:
kernel void test(global int *result) {
    *(global int2 *)(result + 1) = 5;
}
