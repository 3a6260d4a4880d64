// A window that the row's ends cut short is read with plain loads.
// global: 256
// bytes: 4096
// remarks: 1 aligned-window; 0 gather; 0 guessed-stride
kernel void test(global const float *row, global const float *taps, global float *out) {
    int x = get_global_id(0);
    float sum = 0;
    for (int k = max(-4, -x); k <= min(4, 255 - x); k++)
        sum += taps[k + 4] * row[x + k];
    out[x] = sum;
}
