// A read that is moved out of a loop still gives zero for just the scalars that are out of range.
// global: 8
// arg: data=1,2,3,4,5,6
// arg: n=30
// strays: some vectors lie across the buffer's end
// expect: 480 510 630 480 510 540 360 360
kernel void test(global int *result, global const int *data, int n) {
    int id = get_global_id(0), zero = result[id], sum = 0, own[3] = {zero + 1, 0, 0};
    own[zero + 1] = 0;
    for (int k = 0; k < n + zero; k++) {
        int3 across = vload3(0, data + n / 7);
        sum += data[id] + vload2(0, data + id * id).y + across.x + across.y + across.z + data[n] + own[n] + own[id];
        sum += own[n - 30];
    }
    result[id] = sum;
}
