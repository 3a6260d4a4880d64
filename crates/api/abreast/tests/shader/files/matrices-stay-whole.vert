// A matrix that is only loaded and multiplied is never taken apart, and a swizzle is one shuffle.
// has: OpMatrixTimesMatrix
// has: OpVectorShuffle
// has: 1 RowMajor
// has: 2 ColMajor
// lacks: OpCompositeConstruct
cbuffer Camera { float4x4 view; float4x4 projection; row_major float4x4 model; };
float4 main(float4 position : POSITION, out float3 turned : TURNED) : SV_Position {
  turned = mul(position, model).zxy;
  return mul(mul(projection, view), position);
}
