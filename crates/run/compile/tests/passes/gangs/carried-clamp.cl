// A clamped neighbour probably keeps its stride, also when a loop moves it on.
// remarks: 1 guessed-stride; 0 gather
kernel void test(global const float *in, global float *out, int layers, int size) {
    float sum = 0;
    for (int layer = 0, at = max((int)get_global_id(0) - 1, 0); layer < layers; layer++, at += size)
        sum += in[at];
    out[get_global_id(0)] = sum;
}
