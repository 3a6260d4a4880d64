// -spirv -T ps_6_2 -denorm preserve -Gis: both flags become execution modes.
// has: OpExecutionMode %main DenormPreserve 32
// has: OpExecutionMode %main SignedZeroInfNanPreserve 32
// has: NoContraction
float4 main(float4 c : COLOR) : SV_Target { return c * c; }
