// Lights a rough or metallic surface by point lights, with a shadow map for the first.
struct Light { float3 position; float range; float3 color; float power; };

cbuffer Scene : register(b0) { float4x4 to_shadow; float3 eye; uint light_count; float exposure; };
StructuredBuffer<Light> lights : register(t1);
Texture2D albedos : register(t2);
Texture2D materials : register(t3);
Texture2D shadows : register(t4);
TextureCube sky : register(t5);
SamplerState smooth : register(s6);

static const float PI = 3.14159265;

float distribution(float facing, float roughness) {
    float squared = roughness * roughness * roughness * roughness;
    float spread = facing * facing * (squared - 1) + 1;
    return squared / (PI * spread * spread);
}

float masking(float facing, float roughness) {
    float k = (roughness + 1) * (roughness + 1) / 8;
    return facing / lerp(facing, 1, k);
}

float3 fresnel(float facing, float3 head_on) { return lerp(head_on, 1, pow(1 - facing, 5)); }

float sunlit(float3 world) {
    float4 clip = mul(to_shadow, float4(world, 1));
    float3 at = clip.xyz / clip.w;
    float lit = 0;
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++)
            lit += shadows.SampleLevel(smooth, at.xy * 0.5 + 0.5 + float2(x, y) / 2048, 0).r >= at.z ? 1.0 : 0.0;
    }
    return lit / 9;
}

float4 main(float3 world : POSITION, float3 normal : NORMAL, float2 at : TEXCOORD) : SV_Target {
    float4 albedo = albedos.Sample(smooth, at);
    clip(albedo.a - 0.5);
    float2 material = materials.Sample(smooth, at).gb;
    float roughness = max(material.x, 0.05), metal = material.y;
    float3 up = normalize(normal), view = normalize(eye - world), head_on = lerp(0.04, albedo.rgb, metal);
    float to_view = max(dot(up, view), 0.001);

    float3 sum = sky.SampleLevel(smooth, reflect(-view, up), roughness * 8).rgb * fresnel(to_view, head_on);
    for (uint i = 0; i < light_count; i++) {
        Light light = lights[i];
        float distance = length(light.position - world);
        if (distance > light.range)
            continue;
        float3 toward = (light.position - world) / distance, halfway = normalize(toward + view);
        float to_light = saturate(dot(up, toward));
        float3 mirrored = fresnel(saturate(dot(halfway, view)), head_on);
        float visible = masking(to_view, roughness) * masking(to_light, roughness);
        float3 specular = distribution(saturate(dot(up, halfway)), roughness) * visible * mirrored / (4 * to_view);
        float3 diffuse = (1 - mirrored) * (1 - metal) * albedo.rgb / PI * to_light;
        sum += (diffuse + specular) * light.color * light.power / (distance * distance) * (i == 0 ? sunlit(world) : 1);
    }
    return float4(pow(1 - exp(-sum * exposure), 1 / 2.2), albedo.a);
}
