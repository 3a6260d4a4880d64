struct Loop { Loop inner; }; // error: `Loop` is not complete here
struct Bits { uint wide : 33; }; // error: width must be from 1 to 32
struct Real { float part : 3; }; // error: a bit-field must be an integer
Unknown value; // error: `Unknown` is not a type
float16_t small; // error: pass -enable-16bit-types
vector<float, 5> five; // error: `vector<float, 5>` is not a type
StructuredBuffer bare; // error: needs template arguments
int none[0]; // error: must be positive
int twice;
float twice; // error: already declared
float ignored = 1; // warning: this initialiser is ignored
void again() {}
void again() {} // error: `again` is already defined
[sparkle] void odd() {} // warning: unknown attribute `sparkle`
[[vk::binding]] Texture2D unbound; // error: takes 1 to 2 arguments
[[vk::ext_storage_class(5)]] int elsewhere; // error: not supported
template <typename T> struct Box { T item; };
Box<1> number; // error: argument 1 of `Box` must be a type
template <typename T> int member(T x) { return x.a; } // error: `int` has no member `a`
template <typename T> int never_called(T x) { return x.b; }
int use() { return member(1); }
static_assert(sizeof(float3) == 16, "padded"); // error: static assertion failed: padded
