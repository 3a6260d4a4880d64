// -spirv -T ps_6_0 -fspv-reflect -ffinite-math-only: resources state their types, members their stated decorations, and `min` may ignore NaNs.
// has: OpDecorateString %picture UserTypeGOOGLE "texture2d:<float4>"
// has: OpDecorateString %Constants UserTypeGOOGLE "cbuffer"
// has: OpMemberDecorateString %type_Constants 0 UserSemantic "limit"
// has: OpMemberDecorate %type_Constants 0 Offset 32
// has: FMin
Texture2D<float4> picture;
cbuffer Constants { [[vk::ext_decorate(35, 32), vk::ext_decorate_string(5635, "limit")]] float4 most; };
float4 main() : SV_Target { return min(picture.Load(0), most); }
