// groups: 1
// arg: given=2,1,0,3,5,4,7,1,1
// expect: 51 9 23 12 7 12 17
StructuredBuffer<float> given;
RWStructuredBuffer<float> result;
[numthreads(1, 1, 1)] void main() {
  float3x3 square = {given[0], given[1], given[2], given[3], given[4], given[5], given[6], given[7], given[8]};
  float2x3 wide = (float2x3)square;
  float2x2 product = mul(wide, transpose(wide));
  result[0] = determinant(square) + 24;
  result[1] = product[0][1] - 2;
  result[2] = product[1][1] - 27;
  result[3] = mul(wide, float3(1, 1, 1)).y;
  result[4] = mul(float2(2, 1), wide).x;
  result[5] = mul(square, square)[0][1] + 5;
  result[6] = mul(square, square)[2][0] - 7;
}
