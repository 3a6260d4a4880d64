// Lane 0's index wraps to 2^32 - 2, which is out of range even from a pointer into the middle of the buffer.
// global: 8
// arg: from=1,2,3,4,5,6,7,8,9,10,11,12
// arg: middle=4
// strays: the lanes before the wrap are outside
// expect: 0 0 5 6 7 8 9 10
kernel void test(global int *result, global const int *from, int middle) {
    uint id = get_global_id(0);
    result[id] = (from + middle)[id - 2];
}
