// Turns each hue, by way of hue, saturation and lightness.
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
    float high = fmax(pixel.x, fmax(pixel.y, pixel.z)), low = fmin(pixel.x, fmin(pixel.y, pixel.z)), span = high - low, hue = 0;
    if (span > 1e-6f) {
        if (high == pixel.x) hue = (pixel.y - pixel.z) / span;
        else if (high == pixel.y) hue = 2 + (pixel.z - pixel.x) / span;
        else hue = 4 + (pixel.x - pixel.y) / span;
    }
    hue = fmod(hue + 7, 6);
    float middle = low + span * (1 - fabs(fmod(hue, 2) - 1));
    switch ((int)hue) {
    case 0: pixel.xyz = (float3)(high, middle, low); break;
    case 1: pixel.xyz = (float3)(middle, high, low); break;
    case 2: pixel.xyz = (float3)(low, high, middle); break;
    case 3: pixel.xyz = (float3)(low, middle, high); break;
    case 4: pixel.xyz = (float3)(middle, low, high); break;
    default: pixel.xyz = (float3)(high, low, middle);
    }
    out[y * width + x] = pixel;
}
