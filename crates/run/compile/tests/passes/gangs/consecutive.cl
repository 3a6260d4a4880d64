// Neighbours read neighbours: one vector load, and with the sizes known no check.
// bytes: 4096
// vector: 1 f32x8 = load(f32); 1 store(f32); 0 check(; 0 gather; 0 load_lanes
// remarks: 2 contiguous; 2 no-check; 0 check; 0 gather; 1 width
kernel void test(global const float *in, global float *out) {
    out[get_global_id(0)] = 2 * in[get_global_id(0)];
}
