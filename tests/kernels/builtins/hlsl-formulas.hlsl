// HLSL's own functions of vectors, at values where each step is exact.
// groups: 1
// expect: 3 4 -1 0 0 -1 0 0 75 -2
RWStructuredBuffer<int> result;

[numthreads(1, 1, 1)]
void main() {
    float zero = result[0];
    float2 up = float2(zero, 1), slanted = float2(3, zero - 4);
    float2 reflected = reflect(slanted, up), facing = faceforward(up.yx, slanted, up.yx);
    float2 through = refract(-up, up, 0.5), trapped = refract(up.yx, up, 2);
    int values[10] = { reflected, facing, through, trapped, 100 * frac(zero - 1.25), fmod(zero - 7, 5) };
    for (int i = 0; i < 10; i++) result[i] = values[i];
}
