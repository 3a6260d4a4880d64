// What the files beside this one work on.
enum E { A, B, C };
enum F { X, Y };
struct S { int a; int t[1]; };
struct S2 { int t[2]; int z[0]; };
int g(int n) { return n; }
void h(uchar c) {}
void he(enum E e) {}
void hp(int *p) {}
void hu(uint *p) {}
__attribute__((pure)) int pure(int n) { return n; }
__attribute__((warn_unused_result)) int wur(void) { return 0; }
__attribute__((deprecated)) int dep(void) { return 0; }
#define M(x) x
#define EQ(a,b) ((a)==(b))
#define AND(a,b) a & b == 0
#define ZERO 0
#define NOTHING
#define CMP(a) a == 1
#define ID(a) (a)
#define IDX(a) a[4]
#define ASG(a) if (a = 1) {}
#define DIV(a) a / 0
#define FOUR 4
#define KERNEL \
    kernel void k(global int *r, constant char *c, int n, float x, double d, int4 v, float4 w, uint u, long L, uchar uc, \
                  char sc, short sh, ulong UL)
#define VARIABLES int a[4], m[2][3]; bool b = n; enum E e = n; struct S s; struct S2 s2
