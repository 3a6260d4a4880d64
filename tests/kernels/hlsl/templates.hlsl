// Deduction, specialisation, defaults, operators and members that are defined outside their template.
// groups: 1
// expect: 120 6 10 1 2 3 11 22 33 7 4 -1
RWStructuredBuffer<int> result;
template <int N> struct Factorial { static const int value = N * Factorial<N - 1>::value; };
template <> struct Factorial<0> { static const int value = 1; };
template <typename T, int N> T total(vector<T, N> v) { T sum = 0; for (int i = 0; i < N; i++) sum += v[i]; return sum; }
template <typename T, int N> T total(T a[N]) { T sum = 0; for (int i = 0; i < N; i++) sum += a[i]; return sum; }
template <typename T> struct Rank { static const int value = 1; };
template <typename T, int N> struct Rank<vector<T, N>> { static const int value = 2; };
template <> struct Rank<bool> { static const int value = 3; };
template <typename T = int> struct Pair {
  T first, second;
  Pair operator+(Pair other) { Pair sum = {first + other.first, second + other.second}; return sum; }
  T operator[](int index) { return index == 0 ? first : second; }
  T sum();
};
template <typename T> T Pair<T>::sum() { return first + second; }
template <typename T> using Twice = vector<T, 2>;
template <typename T> int size(T value) { return sizeof(T); }
template <> int size<double>(double value) { return -1; }
[numthreads(1, 1, 1)] void main(uint id : SV_DispatchThreadID) {
  int numbers[4] = {1, 2, 3, 4 + id};
  result[0] = Factorial<5>::value;
  result[1] = total(int3(1, 2, 3 + id));
  result[2] = total(numbers);
  result[3] = Rank<float>::value; result[4] = Rank<float3>::value; result[5] = Rank<bool>::value;
  Pair<> a = {1, 2}, b = {10, 20};
  result[6] = (a + b)[0]; result[7] = (a + b)[1]; result[8] = (a + b).sum();
  result[9] = total(Twice<int>(3, 4));
  result[10] = size(id); result[11] = size((double)id);
}
