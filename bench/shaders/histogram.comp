// Counts a picture's pixels by the logarithm of their brightness, for automatic exposure.
cbuffer Range : register(b0) { uint2 size; float darkest; float steps_per_stop; };
Texture2D picture : register(t1);
RWStructuredBuffer<uint> histogram : register(u2);

groupshared uint counts[256];

uint bin_of(float3 color) {
    float brightness = dot(color, float3(0.2126, 0.7152, 0.0722));
    return brightness < 1e-4 ? 0 : (uint)clamp((log2(brightness) - darkest) * steps_per_stop + 1, 1, 255);
}

[numthreads(16, 16, 1)]
void main(uint3 id : SV_DispatchThreadID, uint index : SV_GroupIndex) {
    counts[index] = 0;
    GroupMemoryBarrierWithGroupSync();
    if (all(id.xy < size))
        InterlockedAdd(counts[bin_of(picture[id.xy].rgb)], 1);
    GroupMemoryBarrierWithGroupSync();
    if (counts[index] > 0)
        InterlockedAdd(histogram[index], counts[index]);
}
