// What the names in a template mean, when its instances are made, and members that are defined outside it.
// groups: 1
// expect: 1 10 20 5  1 2 3 4 30  8 9  6 12  1
RWStructuredBuffer<int> result;
// A later overload is found only through the namespace of an argument.
int weigh(float value) { return 1; }
namespace goods { struct Sack { int kilos; }; }
template <typename T> int weight(T value) { return weigh(value); }
int weigh(int value) { return 2; }
namespace goods { int weigh(Sack sack) { return sack.kilos; } }

// Nor does a later `using` turn a wrapper's call of an intrinsic into a call of the wrapper.
namespace wrapped { template <typename T> T call_abs(T value) { return abs(value); } }
namespace later { int abs(int value) { return wrapped::call_abs(value); } }
using namespace later;

// A base that depends on a parameter does not hide an outer name.
static const int size = 20;
template <typename T> struct Base { static const int size = 5; };
template <typename T> struct Derived : Base<T> {
  int outer() { return size; }
  int inherited() { return Base<T>::size; }
};

template <typename T, int N> struct Table {
  static const int entries[2];
  int kind();
  int own() { return 4; }
  template <int M> static int times();
};
template <typename T> struct Table<T, 0> { int kind(); };
template <typename U, int K> int Table<U, K>::kind() { return K; }
template <typename U> int Table<U, 0>::kind() { return 2; }
template <> int Table<float, 1>::kind() { return 3; }
template <> int Table<float, 2>::own() { return 30; }
template <typename U, int K> const int Table<U, K>::entries[2] = {K, 8};
template <typename U, int K> template <int M> int Table<U, K>::times() { return K * M; }

// Naming an instance does not make it.
template <int N> struct Never { _Static_assert(N < 0, "it was made"); };
template <typename A, typename B> struct First { using type = A; };
template <int N> struct Chain { Chain<N + 1> next() { Chain<N + 1> link; return link; } int depth() { return N; } };

// An instance is initialised before what needs it.
int twelve() { return 12; }
template <typename T> static T computed = twelve();
static int copied = computed<int>;

// A parameter that an atomic acts on is its argument itself, through any number of templates.
groupshared int counter;
template <typename T> void bump(inout T target) { InterlockedAdd(target, 1); }
template <typename T> void bump_through(inout T target) { bump(target); }

[numthreads(1, 1, 1)] void main() {
  goods::Sack sack = {10};
  Derived<int> derived;
  Table<int, 1> one; Table<int, 0> none; Table<float, 1> special; Table<float, 2> other;
  First<Chain<5>, Never<1> >::type chain;
  counter = 0;
  bump_through(counter);
  int values[] = {
    weight((int)3), weight(sack), derived.outer(), derived.inherited(),
    one.kind(), none.kind(), special.kind(), special.own(), other.own(),
    Table<int, 1>::entries[1], Table<int, 3>::times<3>(),
    chain.next().depth(), copied, later::abs(-counter),
  };
  for (int i = 0; i < 14; i++) result[i] = values[i];
}
