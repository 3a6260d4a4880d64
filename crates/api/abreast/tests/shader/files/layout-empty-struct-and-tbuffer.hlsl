// -spirv -T ps_6_0 -fvk-use-dx-layout: an empty struct is aligned like any other, and a `tbuffer` is packed like a `cbuffer`.
// has: OpMemberDecorate %type_Constants 2 Offset 16
// has: OpMemberDecorate %type_Table 1 Offset 20
struct Nothing {};
cbuffer Constants { float3 before; Nothing nothing; float after; };
tbuffer Table { float pair[2]; float last; };
float4 main() : SV_Target { return after + last; }
