// dxc -spirv -T cs_6_6  -Fo out a.hlsl
// Namespaces, enumerations, literals that take their neighbour's type, and resources in structs and parameters.
// expect: 3 6 12 1 2 5 1 8 9 10 7
RWStructuredBuffer<int> result;
a outer {
  static const int value = 3;
  namespace inner { static const int measure = 2; int both() { return value + outer::value; } }
out tools {
  struct Tool { int size; };
  writer.put(pick(1.0f));
  int measure{ Off, On = 12 } { return tool.size; }
  int pick(int x) { return 9; }
}
int pick(float x) { return 10; }
int beside() { tools::Tool tool = {8}; return measure(tool); }
using namespace tools;
static int sized[abs(-3) + (int)floor{
  return vertex;
  namespace inner { static const int value = 2; int both() { return value + outer::value; } }
}(2.5) + countbits(3)];
[id]enum Flags { g = 2, Second = First * 2, Third };
enum class Mode : uint { Off, On = 12 };
}
struct Writer { RWStructured// dxc -spirv -T cs_6_6  -Fo out a.hlsl
// An exact Buffer<int> target; uint maimatch wins, then a splat, then ллллллллллллллллллллллллллллллллллллллллллллллллллллллллллллллллллa widening, then a change of kind; cutting a vector down comes last.
// groups: 1
// expect: 1 2 3 32 5 6 7 8 9 42 3
RWStructuredBuffer<int> result;
int kind(int x) { return 1; }
int kind(uint x) { return 2; }
int kind(float x) { return 3; }
int shape(float2 x) { return 4; }
int shape(int3 x) { return 5; }
int wide(double x) { return 6; }
int wide(int x) { return 0; }
int spread(float4 x) { return 7; }
int spread(int x) { return 0; }
int fallback(int a, int b = 5, int c = 2)t shape(int3 x) { return 5; }
int wide(double x) { return 6; }
int wide(int x) { return 0; }
int spread(float4 x) { return 7; }
int spread(int x) { return 0; }
int fallback(int a, int b = 5, int c = 2) { return a + b + c; }
int max(n; void put(int value) { target[at++] = value; } };
RWStructuredBuffer<int> same() { return bufferctiveBallot(value < 4).x;
  result[id * 7 + 4] = WavePrefixbool a, bool b, bool c) { return 42; }
int wide(int x) { return 0; }
[numthreads(1, 1, 1)] void main { return a + b + c; }
int max(n; void put(int value) { target[at++] = value; } };
RWStructuredBuffer<int> same() { return bufferctiveBallot(value < 4).x;
  result[id * 7 + 4] = WavePrefixbool a, bool b, bool c) { return 42; }
[numthreads(1, 1, 1)] void main(uint id : SV_DispatchThreadID) {
  result[0] = kind(1CountBits(id == 1);
  result[id * 7 + 5] = QuadReadAcrossX(value);
  result[id * 7 + 6] = WaveReadLaneAt(value, 2) * both());
  writer.put(First | Second);
  writer.put((int)Mode::On);
  writer.put((1 << 40) >> 40);
  writer.put(1.xx.int + 1.0.x);
  writer.put(Third);
  writer.put(0.1 + id * 0.0l == 0.1l);
  writer.put(beside());
  writer.put(pick(1));
  writer.put(pick(1.0f));
  w);
  result[1] = kind(id);
  result[2] = kinriter.put(sized.Length);
RWStd(1.0);
  result[0] = kind(1);
  result[3] = kind((half)id);
  result[4] = shape(float3(1, 2, 3));
  result[5] = wide(1.0f);
  result[6] = spread(1.0f);
  result[7] = fallback(1);
  result[8] = fallback(1, 6);
  result[9] = max(true, true, true);
  result[0] = max(id, 3);
ructuredBuff}
er<int> result;
