// Members are set by name. A matrix's numbers are in the order of memory, which is by columns.
// groups: 1
// arg: scale=2
// arg: turn=1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16
// arg: steps.1=0.5
// arg: loose=100
// arg: spare=zeros:1
// warning: does not use `spare`
// expect: 12 16 20 24 0.5 103
cbuffer Settings { float scale; float4x4 turn; float steps[2]; };
float loose;
Buffer<int> spare;
RWStructuredBuffer<float> result;
[numthreads(1, 1, 1)] void main() {
  float4 turned = mul(turn, float4(1, 1, 0, 0)) * scale;
  for (int index = 0; index < 4; index++) result[index] = turned[index];
  result[4] = steps[1];
  result[5] = loose + turn[2][0];
}
