// A store of bytes under a mask leaves the bytes between them alone.
// global: 35
// arg: result=9,9,9,9,9,9,9,9,9,9,9,9,9,9,9,9,9,9,9,9,9,9,9,9,9,9,9,9,9,9,9,9,9,9,9,9
// only ours: SPIR-V does not say that `result` is unsigned, so it is printed with signs
// expect: 9 101 9 9 104 9 9 107 9 9 110 9 9 113 9 9 116 9 9 119 9 9 122 9 9 125 9 9 128 9 9 131 9 9 134 9
kernel void test(global uchar *result) {
    int id = get_global_id(0);
    if (id % 3 == 1)
        result[id] = 100 + id;
}
