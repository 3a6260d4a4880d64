// What glslang takes and DXC does not.
layout(set = 1, binding = 2) Texture2D<int4> numbers;
SamplerState wrap;
const float scale = 2;
struct Mixed { Texture2D map; float weight; } mixed;
struct Pair { float a; int b; };
[shader("pixel")] float4 main(float2 uv, Pair given) {
  Pair pair = Pair(uv.x, 2), rest = {1};
  float weights[int(scale)] = {mixed.weight, given.a};
  float4 color = numbers.Sample(wrap, uv) + mixed.map.Sample(wrap, uv);
  if (uv > 0 && color.xy < 1) color = color > 1 ? pair.a : rest.b;
  return color * weights[pair.b];
}
struct Twice { float a; float a; int2 b[2]; };
[shader("pixel")] float compared(Twice one, Twice other) { if (one != other) return 1; }
