// Pointer arithmetic, comparison and casts, in every address space.
// global: 1
// expect: 0 1 0
#include "check.h"

constant short numbers[2][3] = {{1, 2, 3}, {4, 5, 6}};
struct Triple { int a, b, c; };

int (*second_row(int (*rows)[2]))[2] { return rows + 1; }
void step(int **cursor) { ++*cursor; }

kernel void test(global int *result) {
    int z = ZERO, rows[2][2] = {{1, 2}, {3, 4}}, *cursor = rows[0];
    step(&cursor);
    CHECK(*cursor == 2 && cursor[-1] == 1 && (*second_row(rows))[z + 1] == 4 && cursor - rows[0] == 1);
    constant short (*row)[3] = numbers + 1 - z;
    CHECK(**row == 4 && (*--row)[2] == 3 && sizeof *row == 6 && &numbers[1][0] > *row);
    struct Triple triples[4], *last = &triples[z + 3];
    last->b = 7;
    CHECK(triples - last == -3 && (last - 1u)[1].b == 7 && (char *)last - (char *)triples == 36);
    ulong word = 0;
    ((uchar *)&word)[z + 6] = 0xab;
    CHECK(word == 0x00ab000000000000);
    local int shared[4];
    local int *end = shared + 4, *none = 0;
    for (local int *at = shared; at != end; at++) *at = end - at;
    CHECK(shared[z + 1] == 3 && !none && end && none == 0 && (z ? none : end) == end);
    global void *untyped = result + 2;
    CHECK((global int *)((uintptr_t)untyped - 4) == result + 1 && *(global int *)untyped == 0 && (size_t)result % 4 == 0);
    DONE;
}
