// A failed check leaves its line in result[0].

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define CHECK(condition) if (!(condition)) result[0] = __LINE__

// A float, double, int or long that the compiler cannot see: result[1] is zero until the kernel ends.
#define F(x) as_float(as_int((float)(x)) ^ result[1])
#define D(x) as_double(as_long((double)(x)) ^ result[1])
#define I(x) ((int)(x) ^ result[1])
#define L(x) ((long)(x) ^ result[1])

// Equal, with the sign of a zero; or both NaN.
bool same(double a, double b) { return as_long(a) == as_long(b) || (a != a && b != b); }
#define SAME(a, b) CHECK(same(a, b))

// Checks a function in both precisions.
#define ONE(f, x, expected) CHECK(same(f(F(x)), expected) && same(f(D(x)), expected))
#define TWO(f, x, y, expected) CHECK(same(f(F(x), F(y)), expected) && same(f(D(x), D(y)), expected))
#define WITH_INT(f, x, n, expected) CHECK(same(f(F(x), I(n)), expected) && same(f(D(x), I(n)), expected))
