template <typename A, typename B> struct Two {};
template <typename T> struct Two<T, int> {};
template <typename T> struct Two<int, T> {};
Two<int, int> tied; // error: two specialisations fit `Two<int, int>` equally well
template <typename T> int either(T a, int b) { return 0; }
template <typename T> int either(int a, T b) { return 1; }
int call(int n) { return either(n, n); } // error: two forms of `either` fit this call equally well
template <typename T> T same(T a, T b) { return a; }
int mixed(int n, float x) { return same(n, x); } // error: no form of `same` takes (int, float)
template <> int same<int>(float a, float b) { return 0; } // error: no template `same` has an instance like this
template <typename... Ts> struct Many {}; // error: HLSL has no variadic templates
template <template <typename> class C> struct Wrap {};
Wrap<int> wrapped; // error: argument 1 of `Wrap` must be a template
template <typename T> T loose = 1; // error: a variable template must be `static`
int use_loose() { return loose<int>; }
template <typename T> struct Empty { static const T value; };
int use_empty() { return Empty<int>::value; } // error: `Empty<int>::value` is used but never defined
template <typename T> struct Broken { typename T::missing member; }; // error: `int` has no member `missing`
template <typename T> typename Broken<T>::type probe(T value);
int probe(float value) { return 0; }
int probed(int n) { return probe(n); }
auto result_of() { return 1; } // error: `auto` can only be the type of a variable
void nothing() {}
void deduce() {
  auto early = 1; // warning: `auto` belongs to HLSL 202x
}
vk::SpirvOpaqueType<61> loaded; // error: 61 is not an instruction that declares a type
vk::SpirvOpaqueType<21, 8> bare; // error: an operand must be a type
static vk::ext_type<3> undefined; // error: no function has the attribute `vk::ext_type_def(3, …)`
struct Left { int a; };
struct Right { int a; };
Right crossed(Left left) { return left; } // error: cannot convert `Left` to `Right`
NodeOutput<Left> node; // error: `NodeOutput` is part of work graphs
void reorder() { dx::MaybeReorderThread(1, 1); } // error: is part of shader execution reordering
vector<float, 8> wide; // error: vectors longer than four are not supported
