// The rest of clang's syntax, and the slips of which it only warns.
// options: --options=-w
// global: 1
// expect: 0 1 0
#include "../language/check.h"
#if !__has_builtin(__builtin_clzll) || __has_builtin(__builtin_none) || !__has_attribute(__noinline__)
#error
#elif !__has_extension(c_generic_selections) || __is_identifier(__auto_type) || !__has_warning("-Wformat")
#error
#endif
#define MAX(a, b) ({ __auto_type x_ = (a); __auto_type y_ = (b); x_ > y_ ? x_ : y_; })
#define KIND(x) _Generic(x, long long: 0, long: 1, default: 2, global int *: 3, float2: 4, uint: 5)
typedef int Pair __attribute__((vector_size(8)));
typedef int Wide __attribute__((aligned(16)));
typedef union { int whole; float real; } Either;
enum Small : uchar { FIRST = 254, LAST };
enum { LARGE = 0x100000000, MIDDLE = 0x80000000, LITTLE = 1 };
struct Bare { int a, b };
constant int table[2][4] = {[0 ... 1][1 ... 2] = 7, [1][2] = 8}, last = (1, 2);
constant __auto_type deduced = 1.5f;
__asm__("");
static twice(int x) { return 2 * x; }
int first(__attribute__((opencl_global)) int *_Nonnull p) { return *p; }

kernel void test(global int *result) {
    int z = ZERO, n = z;
    const three = 3;
    __extension__ int ranged[5] = {[1 ... 3] = twice(z + 2), 9}, excess[1] = {z + 1, n++, {2}}, scalar = {4, 5};
    struct Bare bare = {b: 2, .a = z + 1};
    CHECK(ranged[0] == 0 && ranged[1] == 4 && ranged[3] == 4 && ranged[4] == 9 && excess[0] == 1 && n == 0 && scalar == 4);
    CHECK(table[z][1] == 7 && table[z + 1][1] == 7 && table[z + 1][2] == 8 && !table[z][3] && last == 2 && bare.b == 2);
    CHECK(MAX(MAX(z, 2.5f), 1) == 2.5f && sizeof deduced == 4 && three == 3 && first(result + 2) == z);
    CHECK(KIND(1L) == 1 && KIND(n++) == 2 && n == 0 && KIND(result) == 3 && KIND((float2)(1)) == 4 && KIND(1u) == 5);
    CHECK((z ?: z ?: 2.5f) == 2.5f && (result ?: 0) == result && (3 ?: n++) == 3 && n == 0);
    CHECK(sizeof(enum Small) == 1 && LAST == 255 && sizeof MIDDLE == 8 && sizeof LITTLE == 4);
    long wide = 0x200000001L + z;
    CHECK(((Pair)wide)[1] == 2 && ((Either)(1.0f + z)).whole == 0x3f800000);
    char aligned __attribute__((aligned(8)));
    CHECK(__alignof__(aligned) == 8 && _Alignof(Wide) == 16 && (z ? result : 4) == (global int *)4);
    CHECK(__builtin_choose_expr(sizeof z == 4, 1, (float2)(0)) == 1 && __builtin_types_compatible_p(const int[2], int[]));
    CHECK(!__builtin_types_compatible_p(int, uint) && __builtin_LINE() == __LINE__ && __builtin_FUNCTION()[0] == 't');
    __builtin_assume(n++ == 0);
    __asm__ volatile("" : "+r"(n), [out] "=r"(scalar) : "[out]"(z + 6));
    CHECK(n == 0 && scalar == 6);
#pragma clang loop unroll_count(2) vectorize(enable)
    for (int i = 0; i < 4; i++) n += i;
    {
#pragma clang fp contract(off)
        float near_one = 1 + 0x1p-13f + z;
        CHECK(near_one * near_one - (1 + 0x1p-12f) == 0 && n == 6);
    }
    DONE;
}
