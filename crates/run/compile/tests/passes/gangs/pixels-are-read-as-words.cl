// Three shorts are two words, and three bytes at a guessed stride one.
// vector: 1 load_lanes(i32, packed 3); 1 load_lanes(i32, stride 6)
// remarks: 1 guessed-stride; 0 gather
kernel void test(global const uchar *bytes, global const ushort *shorts, global float *out) {
    int id = get_global_id(0);
    float3 sum = convert_float3(vload3(0, bytes + 3 * max(id - 1, 0))) + convert_float3(vload3(id, shorts));
    out[id] = sum.x * sum.y * sum.z;
}
