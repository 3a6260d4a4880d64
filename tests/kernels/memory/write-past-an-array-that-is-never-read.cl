// Optimising does not hide a write past an array, even if nothing reads the array.
// global: 4
// local: 4
// arg: result=zeros:4
// fault: wrote outside a private variable of 16 bytes
kernel void test(global int *result) {
    int unused[4];
    for (int i = 0; i <= 4; i++) unused[i] = result[0];
}
