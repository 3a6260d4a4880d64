// flags: -fauto-combined-image-sampler -fvk-use-dx-position-w
// has: OpTypeSampledImage
// has: OpImage %
// has: OpFDiv
// lacks: OpTypeSampler
Texture2D sky;
SamplerState smooth;
float4 main(float4 position : SV_Position) : SV_Target { return sky.Sample(smooth, position.xw) + sky[position.xy]; }
