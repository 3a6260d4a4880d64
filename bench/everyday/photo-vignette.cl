// Darkens the corners, and takes colour out of them.
// global: 1024,768
// arg: in float[1024*768*4] random 0.01 1
// out: out float[1024*768*4] zeros
// arg: width int 1024
// arg: height int 768
// tolerance: 0.002
kernel void run(global const float4 *in, global float4 *out, int width, int height) {
    const int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    float4 pixel = in[y * width + x];
    float2 place = fabs((float2)(x, y) / (float2)(width, height) * 2 - 1);
    float weight = (pow(pow(place.x, 2.5f) + pow(place.y, 2.5f), 0.4f) - 0.8f) / 0.5f;
    weight = weight >= 1 ? 1 : weight <= 0 ? 0 : 0.5f - cos(M_PI_F * weight) / 2;
    if (weight > 0) {
        pixel.xyz *= 1 - 0.5f * weight;
        float mean = (pixel.x + pixel.y + pixel.z) / 3;
        pixel.xyz += (mean - pixel.xyz) * 0.3f * weight;
    }
    out[y * width + x] = pixel;
}
