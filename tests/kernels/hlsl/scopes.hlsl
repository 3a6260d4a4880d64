// Namespaces, enumerations, literals that take their neighbour's type, and resources in structs and parameters.
// groups: 1
// expect: 3 6 12 1 2 5 1 8 9 10 7
RWStructuredBuffer<int> result;
namespace outer {
  static const int value = 1;
  namespace inner { static const int value = 2; int both() { return value + outer::value; } }
}
namespace tools {
  struct Tool { int size; };
  int measure(Tool tool) { return tool.size; }
  int pick(int x) { return 9; }
}
int pick(float x) { return 10; }
int beside() { tools::Tool tool = {8}; return measure(tool); }
using namespace tools;
static int sized[abs(-3) + (int)floor(2.5) + countbits(3)];
enum Flags { First = 2, Second = First * 2, Third };
enum class Mode : uint { Off, On = 12 };
struct Writer { RWStructuredBuffer<int> target; uint at; void put(int value) { target[at++] = value; } };
RWStructuredBuffer<int> same(RWStructuredBuffer<int> buffer) { return buffer; }
[numthreads(1, 1, 1)] void main(uint id : SV_DispatchThreadID) {
  using namespace outer::inner;
  Writer writer = {same(result), 0};
  writer.put(both());
  writer.put(First | Second);
  writer.put((int)Mode::On);
  writer.put((1 << 40) >> 40);
  writer.put(1.xx.y + 1.0.x);
  writer.put(Third);
  writer.put(0.1 + id * 0.0l == 0.1l);
  writer.put(beside());
  writer.put(pick(1));
  writer.put(pick(1.0f));
  writer.put(sized.Length);
}
// Before `::`, a field does not hide a namespace.
namespace coat { static const int layers = 2; }
struct Painted { int coat; int layers() { return coat::layers * coat; } };
