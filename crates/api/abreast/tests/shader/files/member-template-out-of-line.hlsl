// -spirv -T cs_6_0: a member template is defined outside its struct template.
// groups: 1
// expect: 2
RWStructuredBuffer<int> result;
template <typename T> struct Cell { T v; template <typename U> U as(); };
template <typename T> template <typename U> U Cell<T>::as() { return (U)v; }
[numthreads(1,1,1)] void main() { Cell<float> c; c.v = 2.5; result[0] = c.as<int>(); }
