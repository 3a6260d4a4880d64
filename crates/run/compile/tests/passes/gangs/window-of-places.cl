// A window whose counter is a place in the row is read with plain loads.
// global: 256
// bytes: 4096
// remarks: 1 aligned-window; 0 gather; 0 guessed-stride
kernel void test(global const float *row, global const float *taps, global float *out) {
    int x = get_global_id(0);
    float sum = 0;
    for (int k = max(x - 4, 0); k < min(x + 5, 256); k++)
        sum += taps[k - x + 4] * row[k];
    out[x] = sum;
}
