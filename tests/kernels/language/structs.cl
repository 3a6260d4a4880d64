// Structs and unions are laid out as C does, and are copied when assigned, passed and returned.
// global: 1
// expect: 0 1 0
#include "check.h"

typedef struct { char tag; float3 position; short id; } Particle;
struct __attribute__((packed)) Packed { char a; int b; long c; };
#pragma pack(push, 2)
struct Two { char a; int b; };
#pragma pack(pop)
struct Aligned { char a; int b __attribute__((aligned(32))); };
struct Nested { int n; union { uint word; uchar bytes[4]; struct { ushort low, high; }; }; int row[3]; };
enum Colour { RED, GREEN = 5, BLUE, DARK = -BLUE };

struct Nested changed(struct Nested copy, int by) {
    copy.row[1] += by;
    return copy;
}

typedef struct { int a, b; } Pair;
Pair swapped(Pair p) { return (Pair){p.b, p.a}; }

kernel void test(global int *result) {
    int z = ZERO;
    CHECK(sizeof(Particle) == 48 && __builtin_offsetof(Particle, id) == 32 && (size_t)&((Particle *)0)->position == 16);
    CHECK(sizeof(struct Packed) == 13 && sizeof(struct Two) == 6 && sizeof(struct Aligned) == 64);
    CHECK(BLUE == 6 && DARK == -6 && sizeof(enum Colour) == 4);
    struct Packed packed[2] = {{1, 2, 3}, {4, 0x01020304, -5}};
    packed[z + 1].b += 1;
    packed[z] = packed[z + 1];
    CHECK(packed[0].b == 0x01020305 && packed[0].c == -5 && ((uchar *)packed)[14] == 5);
    struct Nested first = {1, {0x11223344 + z}, {7, 8, 9}}, second = changed(first, 10);
    CHECK(first.row[1] == 8 && second.row[1] == 18 && second.high == 0x1122 && second.bytes[z] == 0x44);
    CHECK(changed(changed(first, 1), 2).row[z + 1] == 11 && (z ? first : second).row[1] == 18);
    Pair pair = {1 + z, 2}, other;
    pair = swapped(pair);
    CHECK(pair.a == 2 && pair.b == 1 && (other = pair).b == 1 && (z, other).a == 2);
    pair = (Pair){pair.b, pair.a};
    CHECK(pair.a == 1 && pair.b == 2);
    local Pair shared;
    shared = pair;
    CHECK((z ? other : shared).b == 2 && swapped(shared).a == 2);
    DONE;
}
