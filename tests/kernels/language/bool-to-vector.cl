// A bool that becomes a whole vector is -1: by cast, initialiser, assignment, argument or result. As an operand, or in a
// vector literal, it is 1. The values are clang's.
// global: 1
// expect: -1 -1 -1 -1 -1 -1 -1 -1 255 0 1 1 1 1 1
typedef struct { int2 member; } Holder;
constant short4 fixed = true;
int2 passed(int2 x) { return x; }
long2 returned(bool b) { return b; }
kernel void test(global int *result) {
    bool yes = result[0] == 0;
    Holder holder = {yes};
    int4 four = 0;
    float2 real = yes;
    int2 zero = 0;
    four.zw = yes;
    *result++ = passed(yes).y, *result++ = returned(yes).y, *result++ = holder.member.y, *result++ = four.w;
    *result++ = real.y, *result++ = ((double2)yes).y, *result++ = fixed.w, *result++ = ((char2)yes).y;
    *result++ = ((uchar2)yes).y, *result++ = passed(!yes && yes).y;
    *result++ = (zero + yes).y, *result++ = ((int2)(yes)).y, *result++ = ((int2)(yes, yes)).y;
    *result++ = (yes ? yes : zero).y, *result++ = (zero += yes).y;
}
