// Draws normal numbers from a generator whose state is passed by pointer.
// global: 8192
// out: means float[8192] zeros
// arg: draws int 64
// tolerance: 0.001
float next_uniform(uint *state) {
    *state ^= *state << 13;
    *state ^= *state >> 17;
    *state ^= *state << 5;
    return ((*state >> 8) + 1) * 0x1p-24f;
}

kernel void simulate(global float *means, int draws) {
    uint state = get_global_id(0) * 2654435761u + 1;
    float sum = 0;
    for (int i = 0; i < draws; i++) {
        float radius = sqrt(-2 * log(next_uniform(&state)));
        sum += fmax(radius * cos(2 * M_PI_F * next_uniform(&state)), 0.0f);
    }
    means[get_global_id(0)] = sum / draws;
}
