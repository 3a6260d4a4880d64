// -spirv -T ps_6_0: the shader runs for each sample.
// has: OpDecorate %gl_FragCoord Sample
// has: OpCapability SampleRateShading
float4 main(sample float4 at : SV_Position) : SV_Target { return frac(at); }
