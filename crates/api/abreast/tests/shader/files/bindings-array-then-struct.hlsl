// -spirv -T ps_6_0: beside a struct of resources, an array takes a number for each element.
// has: OpDecorate %pair_picture Binding 4
// has: OpDecorate %pair_filter Binding 5
Texture2D atlas[4];
struct Pair { Texture2D picture; SamplerState filter; };
Pair pair;
float4 main(float2 uv : UV) : SV_Target { return atlas[1].Sample(pair.filter, uv) + pair.picture.Sample(pair.filter, uv); }
