// Moves a vertex by up to four bones, and passes on what lighting needs.
struct Vertex {
    float3 position : POSITION;
    float3 normal : NORMAL;
    float2 at : TEXCOORD;
    uint4 bones : BLENDINDICES;
    float4 weights : BLENDWEIGHT;
};

struct Surface {
    float4 clip : SV_Position;
    float3 world : POSITION;
    float3 normal : NORMAL;
    float2 at : TEXCOORD;
};

cbuffer Camera : register(b0) { float4x4 view_projection; float4x4 model; };
StructuredBuffer<float4x4> bones : register(t1);

Surface main(Vertex vertex) {
    float4x4 skin = 0;
    for (int i = 0; i < 4; i++)
        skin += vertex.weights[i] * bones[vertex.bones[i]];
    float4x4 to_world = mul(model, skin);
    float4 world = mul(to_world, float4(vertex.position, 1));

    Surface surface;
    surface.clip = mul(view_projection, world);
    surface.world = world.xyz;
    surface.normal = normalize(mul((float3x3)to_world, vertex.normal));
    surface.at = vertex.at;
    return surface;
}
