// Products, transposes, casts and rows of matrices, of floats and of integers.
// groups: 1
// expect: 14 32  9 12 15  22 28 49 64  1 4 2 5  -2  1 2 4 5  19 22 43 50  1 9 3 7 8 6
RWStructuredBuffer<int> result;
static uint next;
void put(int value) { result[next++] = value; }
void put2(int2 value) { put(value.x); put(value.y); }
void put3(int3 value) { put2(value.xy); put(value.z); }
[numthreads(1, 1, 1)] void main(uint id : SV_DispatchThreadID) {
  float2x3 m = float2x3(1, 2, 3, 4, 5, 6) + id;
  put2(mul(m, float3(1, 2, 3)));
  put3(mul(float2(1, 2), m));
  float2x2 square = mul(m, float3x2(1, 2, 3, 4, 5, 6));
  put2(square[0]); put2(square[1]);
  put2(transpose(m)[0]); put2(transpose(m)[1]);
  put(determinant(float2x2(1 + id, 2, 3, 4)));
  put2(((float2x2)m)[0]); put2(((float2x2)m)[1]);
  int2x2 whole = mul(int2x2(1 + id, 2, 3, 4), int2x2(5, 6, 7, 8));
  put2(whole[0]); put2(whole[1]);
  m[id][id + 1] = 9;
  m[id + 1].yx = float2(8, 7);
  put3(m[0]); put3(m[1]);
}
