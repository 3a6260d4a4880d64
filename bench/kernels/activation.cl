// A neural network's element-wise functions: tanh, exp and pow.
// global: 524288
// arg: input float[524288] random -4 4
// out: output float[524288] zeros
kernel void activate(global const float *input, global float *output) {
    float x = input[get_global_id(0)];
    float gelu = 0.5f * x * (1 + tanh(0.7978846f * (x + 0.044715f * x * x * x)));
    float gate = 1 / (1 + exp(-x));
    output[get_global_id(0)] = gelu + pow(gate, 2.2f);
}
