// Marches rays through a field of spheres: calls, float3 arithmetic and early exits.
// global: 384,256
// out: shade float[384*256] zeros
// tolerance: 0.01
// outliers: 0.01
float scene(float3 p) {
    float3 cell = (float3)(p.x - 3 * floor(p.x / 3) - 1.5f, p.y, p.z - 3 * floor(p.z / 3) - 1.5f);
    return fmin(length(cell) - 0.8f, p.y + 1);
}

float3 normal_at(float3 p) {
    const float2 h = (float2)(0.01f, 0);
    return normalize((float3)(scene(p + h.xyy), scene(p + h.yxy), scene(p + h.yyx)) - scene(p));
}

kernel void march(global float *shade) {
    int x = get_global_id(0), y = get_global_id(1);
    float3 eye = (float3)(0, 1.5f, 0);
    float3 ray = normalize((float3)((x - 192) / 256.0f, (64 - y) / 256.0f, 1));
    float travelled = 0, light = 0;
    for (int i = 0; i < 64 && travelled < 40; i++) {
        float3 p = eye + travelled * ray;
        float gap = scene(p);
        if (gap < 0.002f) {
            light = fmax(dot(normal_at(p), (float3)(0.48f, 0.8f, -0.36f)), 0.1f);
            break;
        }
        travelled += gap;
    }
    shade[y * 384 + x] = light;
}
