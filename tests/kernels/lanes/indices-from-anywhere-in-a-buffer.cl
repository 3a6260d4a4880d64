// Lanes index from before a buffer's start, from its middle and from its end, by elements of 4 and of 12 bytes.
// global: 8
// arg: data=0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23
// arg: order=3,0,6,1,7,2,5,4
// arg: far=100000
// expect: 0 0 0 0 0 0 0 0
typedef struct { int x, y, z; } triple;

kernel void test(global int *result, global const int *data, global const int *order, int far) {
    int id = get_global_id(0), k = order[id], near = far / 25000;
    global const triple *middle = (global const triple *)data + near;
    int wrong = (data - far)[(uint)(k + far)] != k;
    wrong += (data + 24)[~k] != 23 - k;
    wrong += middle[k - 4].y != 3 * k + 1;
    wrong += (data + near)[order[0] - 7] != 0;
    result[id] = wrong;
}
