// Each guess at an object's place is weighed by the pixels of a disc around it.
// global: 32768
// local: 128
// arg: xs float[32768] random 8 500
// arg: ys float[32768] random 8 500
// arg: disc int[2*69] random -5 6
// arg: frame uchar[512*512] random 0 256
// out: weights float[32768] zeros
// arg: count int 69
// arg: side int 512
kernel void weigh(global const float *xs, global const float *ys, global const int *disc, global const uchar *frame,
                  global float *weights, int count, int side) {
    int i = get_global_id(0);
    float sum = 0;
    for (int k = 0; k < count; k++) {
        int at = abs(((int)round(xs[i]) + disc[2 * k]) * side + (int)round(ys[i]) + disc[2 * k + 1]);
        int grey = frame[at < side * side ? at : 0];
        sum += ((grey - 100) * (grey - 100) - (grey - 228) * (grey - 228)) / 50.0f;
    }
    weights[i] = sum / count;
}
