// The assignment step of k-means, with each point in a private array.
// global: 32768
// arg: points float[32768*8] random 0 1
// arg: centres float[64*8] random 0 1
// out: nearest int[32768] zeros
// arg: count int 64
// flops: 32768*64*8*3
// outliers: 0.001
#define FEATURES 8

kernel void assign(global const float *points, constant float *centres, global int *nearest, int count) {
    float point[FEATURES];
    for (int f = 0; f < FEATURES; f++)
        point[f] = points[get_global_id(0) * FEATURES + f];
    float best = INFINITY;
    int choice = 0;
    for (int c = 0; c < count; c++) {
        float squares = 0;
        for (int f = 0; f < FEATURES; f++) {
            float d = point[f] - centres[c * FEATURES + f];
            squares += d * d;
        }
        if (squares < best) {
            best = squares;
            choice = c;
        }
    }
    nearest[get_global_id(0)] = choice;
}
