// A variable ends at its last byte, also within a word.
// global: 4
// strays: it reads past the array
// expect: 15 15 15 15
kernel void test(global int *result) {
    int id = get_global_id(0), n = result[0] & 0x100, sum = 0;
    uchar odd[5];
    for (int i = 0; i < 5 + n; i++) odd[i] = i + 1;
    for (int i = 0; i < 8 + n; i++) sum += odd[i];
    result[id] = sum + *(int *)(odd + 4 + n);
}
