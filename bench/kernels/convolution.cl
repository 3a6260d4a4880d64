// A square filter whose radius is known only at the launch, over a padded input.
// global: 768,768
// local: 16,16
// arg: input float[774*774] random 0 1
// arg: weights float[49] random -1 1
// out: output float[768*768] zeros
// arg: radius int 3
// flops: 768*768*49*2
kernel void convolve(global const float *input, constant float *weights, global float *output, int radius) {
    int x = get_global_id(0), y = get_global_id(1), width = get_global_size(0);
    int side = 2 * radius + 1, pitch = width + 2 * radius;
    float sum = 0;
    for (int j = 0; j < side; j++)
        for (int i = 0; i < side; i++)
            sum += weights[j * side + i] * input[(y + j) * pitch + x + i];
    output[y * width + x] = sum;
}
