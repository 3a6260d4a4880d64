// Templates, methods, bit-fields and buffers in a compute shader.
namespace shapes {
  enum class Kind : uint { Round, Square = 4 };
  struct Tag { uint low : 3; int high : 9; Kind kind; };
  struct Shape : Tag { float2x3 frame; double area; bool3 seen; float size() { return frame._m12 + low; } };
  template <typename T, int N = 2> struct List {
    static const int length = N;
    T items[N];
    T operator[](uint at) { return items[at % length]; }
    template <typename U> U first() { return (U)items[0]; }
  };
  template <typename T, int N> T last(List<T, N> list) { return list[N - 1]; }
}
typedef shapes::List<float3, 3> Triple;
RWStructuredBuffer<shapes::Shape> all_shapes;
AppendStructuredBuffer<Triple> made;
ConsumeStructuredBuffer<uint> jobs;
RWBuffer<float2> pairs;
groupshared int shared_counts[clamp(abs(-20), 0, 1 << firstbithigh(9))];
static const int2 steps[3] = {{1, 2}, 3, 4, int2(5, 6)};
static float drift = pairs[0].y;

void split(float x, out float whole, inout int2 total) { total += modf(x, whole) > 0.5 ? steps[1] : -1; }

[shader("compute")] [numthreads(8, 1, 1)] void main(uint3 id : SV_DispatchThreadID) {
  shapes::Shape shape = all_shapes[jobs.Consume()];
  Triple triple = {id, shape.frame[1], drift.xxx};
  precise float whole;
  int2 total = 0;
  switch (shape.kind) {
    case shapes::Kind::Round: shape.high -= 3;
    default: split(last(triple).z, whole, total); break;
  }
  [unroll] for (uint i = 0; i < Triple::length; ++i) { if (shape.seen[i]) continue; pairs[i].y += triple.first<float>(); }
  do { InterlockedAdd(shared_counts[id.x], total.y, total.x); } while (WaveActiveAnyTrue(total.x-- > sizeof(shape)));
  all_shapes[id.y].frame._11_23 = mul(transpose(shape.frame), float2(all_shapes[0].size(), whole)).xz;
  all_shapes[id.z] = shape;
  made.Append(triple);
}
