// Turns RGBA pixels sepia, in the float4 style.
// global: 1920*1080
// arg: pixels uchar[1920*1080*4] random 0 256
// out: toned uchar[1920*1080*4] zeros
// tolerance: 0.01
kernel void sepia(global const uchar4 *pixels, global uchar4 *toned) {
    size_t i = get_global_id(0);
    float4 p = convert_float4(pixels[i]);
    float4 q;
    q.x = dot(p.xyz, (float3)(0.39f, 0.77f, 0.19f));
    q.y = dot(p.xyz, (float3)(0.35f, 0.69f, 0.17f));
    q.z = dot(p.xyz, (float3)(0.27f, 0.53f, 0.13f));
    q.w = p.w;
    toned[i] = convert_uchar4_sat(mix(p, q, 0.8f));
}
