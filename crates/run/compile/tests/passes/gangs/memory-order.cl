// A vector whose components are all treated alike is never transposed.
// bytes: 16384
// vector: 4 f32x8 = load(f32); 0 load_lanes; 0 store_lanes
// remarks: 1 untransposed
kernel void test(global const float4 *in, global float4 *out) {
    out[get_global_id(0)] = in[get_global_id(0)] * 3 + 1;
}
