// Which specialisation and which overload are chosen: the most special, whatever the order of declaration.
// groups: 1
// expect: 1 2 3 4  1 2 3  2 1 3  1 0 1 0  0 1 1  7 5  2 1
RWStructuredBuffer<int> result;
template <typename T> struct Box { T item; };
template <typename A, typename B> struct Pick { static const int value = 1; };
template <typename T, int N> struct Pick<vector<T, N>, int> { static const int value = 3; };
template <typename T> struct Pick<T, int> { static const int value = 2; };
template <template <typename> class C, typename T> struct Pick<C<T>, T> { static const int value = 4; };

template <typename T> int rank(Box<Box<T> > boxes) { return 3; }
template <typename T> int rank(Box<T> box) { return 2; }
template <typename T> int rank(T value) { return 1; }

// Arguments that disagree rule a template out; a literal does not.
template <typename T> int same(T a, T b) { return 1; }
int same(float a, float b) { return 2; }
template <typename T> using Pair = const vector<T, 2>;
template <typename T> int through_alias(Pair<T> pair) { return 3; }

template <bool Holds, typename T = void> struct EnableIf {};
template <typename T> struct EnableIf<true, T> { using type = T; };
template <typename A, typename B> static const bool is_same = false;
template <typename A> static const bool is_same<A, A> = true;
template <typename T> T any_value();
template <typename T, typename = void> struct HasItem { static const bool value = false; };
template <typename T> struct HasItem<T, typename EnableIf<sizeof(any_value<T>().item) != 0>::type> {
  static const bool value = true;
};
template <int N, typename EnableIf<(N < 3), bool>::type = true> int is_small() { return 1; }
template <int N, typename EnableIf<(N >= 3), bool>::type = true> int is_small() { return 0; }

static const bool has_item = HasItem<Box<float> >::value;
void fill(out int number);
_Static_assert(is_same<__decltype(fill(any_value<int>())), void>, "any value will do where only the type counts");
template struct Box<float>;

template <typename T> struct Bare { using type = T; };
template <typename T> struct Bare<const T> { using type = T; };

struct Crate : Box<int> { int spare; };
template <typename T> T item_of(Box<T> box) { return box.item; }
template <typename T, int N = 1> int scaled() { return 5 * N; }
template <> int scaled<int, 2>() { return -1; }
template <typename T> int later(T value = 2);
template <typename U> int later(U value) { return value; }
template <int N> static const int halvings = 1 + halvings<N / 2>;
template <> static const int halvings<1> = 0;

[numthreads(1, 1, 1)] void main(uint id : SV_DispatchThreadID) {
  Box<int> box = {1};
  Box<Box<int> > boxes = {1};
  Crate crate = {7, 0};
  const int fixed = 1;
  int values[] = {
    Pick<float, float>::value, Pick<float, int>::value, Pick<float3, int>::value, Pick<Box<uint>, uint>::value,
    rank(1), rank(box), rank(boxes),
    same((double)id, (float)id), same(id, 1), through_alias(int2(1, 2)),
    HasItem<Box<int> >::value, HasItem<int>::value, is_small<2>(), is_small<3>(),
    is_same<__decltype(fixed), int>, is_same<__decltype(fixed), const int>, is_same<Bare<const int>::type, int>,
    item_of(crate), scaled<int>(),
    later<int>(), halvings<3>,
  };
  for (int i = 0; i < 21; i++) result[i] = values[i];
}
