// A private word is read whole only where its offset is aligned. The read may be moved out of that test with its loop.
// global: 4
// arg: count=3
// expect: 6 100663296 0 1536
kernel void test(global uint *result, int count) {
    uint id = get_global_id(0), words[3] = {0, 0, 0}, sum = 0;
    words[id % 2] = 1;
    for (int i = 0; i < count; i++) sum += *(uint *)((uchar *)words + id) * (i + 1);
    result[id] = sum;
}
