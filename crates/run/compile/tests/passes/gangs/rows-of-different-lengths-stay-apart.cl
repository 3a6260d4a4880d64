// Each row goes round the loop a number of times of its own, so joining them would gain nothing.
// rows: 256
// remarks: 0 jammed
kernel void test(global const float *a, global float *c) {
    int x = get_global_id(0), y = get_global_id(1);
    float sum = 0;
    for (int k = 0; k < y; k++)
        sum += a[k * 1024 + x];
    c[y * 1024 + x] = sum;
}
