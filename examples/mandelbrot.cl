// Draws the Mandelbrot set.
//
//   abreast run examples/mandelbrot.cl --global 1280,960 --arg picture=zeros:1280x960 --save picture=mandelbrot.png

#define LIMIT 500

kernel void mandelbrot(global uchar4 *picture) {
    int x = get_global_id(0), y = get_global_id(1);
    int width = get_global_size(0), height = get_global_size(1);
    float2 c = (float2)(x - 0.7f * width, y - 0.5f * height) * (3.2f / width);

    float2 z = 0;
    int steps = 0;
    for (; steps < LIMIT && dot(z, z) < 256; steps++)
        z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;

    float3 colour = 0;
    if (steps < LIMIT) {
        // How far the last step overshot turns the count into a smooth shade.
        float shade = sqrt(steps + 4 - log2(log2(dot(z, z))));
        colour = 0.5f + 0.5f * cos(0.9f * shade + (float3)(1.6f, 2.2f, 2.8f));
    }
    picture[y * width + x] = convert_uchar4_sat_rte((float4)(colour, 1) * 255);
}
