// Rotates an image through a bilinear sampler. A card's texture unit has only eight bits for each weight.
// global: 768,768
// arg: source image[768x768] random 0 256
// out: rotated float[768*768*4] zeros
// arg: angle float 0.3
// tolerance: 0.01
// outliers: 1e-6
constant sampler_t smooth = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

kernel void turn(read_only image2d_t source, global float4 *rotated, float angle) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float2 centre = convert_float2(get_image_dim(source)) / 2;
    float2 d = convert_float2(at) - centre;
    float2 from = (float2)(d.x * cos(angle) - d.y * sin(angle), d.x * sin(angle) + d.y * cos(angle));
    rotated[at.y * get_image_width(source) + at.x] = read_imagef(source, smooth, from + centre);
}
