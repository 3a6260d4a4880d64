int counter = 0; // error: must be in the `constant` address space
const int lenient = 1; // warning: taken to be `constant`
constant int unset; // error: needs an initializer
constant int twice = 1, twice = 2; // error: `twice` is defined twice
constant int few[2] = {1, 2, 3}; // warning: one value too many
constant int empty_range[2] = {[1 ... 0] = 1}; // error: range is empty
_Complex float complex; // error: complex types are not supported
void deduced(__auto_type x); // error: can only declare a variable
typedef int Odd __attribute__((vector_size(12))); // error: 2, 4, 8 or 16 components
constant int far[2] = {[2] = 1}; // error: outside the array
constant float root = sqrt(2.0f); // error: must be constant
constant char huge[1L << 31] = {0}; // error: the limit is
constant int negative[-1] = {0}; // error: length is negative
struct Self { int a; struct Self inner; }; // error: incomplete
struct Bits { int a : 3; }; // error: no bit-fields
struct Same { int a; union { float a; }; }; // error: two members are named `a`
union Self *wrong(void); // error: another kind of type
typedef int (*Callback)(int); // error: no pointers to functions
int sum(int count, ...); // error: no variadic functions
unsigned float mixed(void); // error: no such type
flaot misspelled(void); // error: unknown type `flaot`
int clash(int);
float clash(int); // error: declared with other types
_Static_assert(sizeof(long) == 4, "long"); // error: static assertion failed: long
kernel int returns(void) { return 0; } // error: must return `void`
kernel void pointer(int *p) {} // error: cannot point to private or generic memory
kernel void truth(bool b) {} // error: cannot be of type `bool`
kernel void both(read_write image2d_t image) {} // error: `read_write` images need OpenCL C 2.0 or later
kernel void by_value(global int x) {} // error: always private
kernel __attribute__((reqd_work_group_size(0, 1, 1))) void empty() {} // error: must be positive

void helper(int n) {
    local int shared; // error: only a kernel
    global int elsewhere; // error: `global` address space
    static int lasting; // error: `constant` address space
    int varying[n]; // error: must be a constant integer
    int n; // error: `n` is defined twice
    int odd __attribute__((aligned(3))); // error: power of two
    void nothing; // error: incomplete
    shared = varying[0];
}

__attribute__((intel_reqd_sub_group_size(12))) kernel void lanes(void) {} // error: must be one of [4, 8, 16, 32]

kernel void entry(void) {
    local int shared = 1; // error: cannot have an initializer
}
