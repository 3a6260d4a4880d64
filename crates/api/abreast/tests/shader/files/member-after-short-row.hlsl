// -spirv -T ps_6_0 -fvk-use-dx-layout: a member lies in the padding of a matrix, which only an array allows.
// has: OpMemberDecorate %type_Block 1 Offset 24
// has: ArrayStride 16
cbuffer Block { row_major float2x2 turn; float scale; };
float2 main(float2 at : AT) : SV_Target { return mul(turn, at) * scale; }
