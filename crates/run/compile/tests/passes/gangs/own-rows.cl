// Four iterations of a loop along a row share one transposed load.
// global: 32
// bytes: 8192
// vector: 1 load_lanes(f32, stride 256); 0 check(
// remarks: 1 partly-unrolled; 1 combined; 1 strided; 0 gather
kernel void test(global const float *rows, global float *out) {
    float sum = 0;
    for (int i = 0; i < 64; i++)
        sum += rows[get_global_id(0) * 64 + i];
    out[get_global_id(0)] = sum;
}
