// Designators, left-out braces, strings and compound literals fill objects as C99 says; the rest is zero.
// global: 1
// expect: 0 1 0
#include "check.h"

struct Point { int x, y; };
struct Shape { char name[4]; struct Point corners[2]; union { float radius; int sides; } size; int last; };
constant struct Shape shapes[] = {"ab", 1, 2, 3, 4, 1.5f, 9, [2] = {.corners[1].y = 7, {.sides = 3}, 8}};
constant float4 scaled = (float4)(1, 2, 3, 4) * 0.5f + (float4)(1);
constant int shape_count = sizeof shapes / sizeof shapes[0];
constant char text[] = "a\0b" "\x43";
constant char *constant words[] = {"one", "three" + 2, &text[2]};

int sum(const int *values, int count) { return count > 2 ? values[0] + values[1] + values[2] : values[0]; }

kernel void test(global int *result) {
    int z = ZERO;
    CHECK(shape_count == 3 && shapes[z].name[1] == 'b' && shapes[z].corners[1].x == 3 && shapes[z].size.radius == 1.5f);
    CHECK(shapes[z + 1].last == 0 && shapes[z + 2].corners[1].y == 7 && shapes[z + 2].size.sides == 3 && shapes[2].last == 8);
    CHECK(scaled.w == 3 && sizeof text == 5 && text[z + 3] == 'C' && *words[z + 1] == 'r' && words[z + 2][1] == 'C');
    const int count = 3;
    int sparse[count * 2] = {[4] = 1 + z, 2, [1] = 3, [4] = 4};
    CHECK(sparse[z] == 0 && sparse[1] == 3 && sparse[z + 4] == 4 && sparse[5] == 2);
    int grid[][3] = {1, 2, 3, {4}, 5, z + 6};
    CHECK(sizeof grid == 36 && grid[1][z + 1] == 0 && grid[z + 2][1] == 6 && grid[2][2] == 0);
    struct Point again[2] = {{1, 2}, {3, 4}, [0] = {5}}, from_values[] = {again[1], 8, 9};
    CHECK(again[z].x == 5 && again[z].y == 0 && from_values[z].y == 4 && from_values[1].y == 9);
    char exact[3] = "xyz", padded[6] = {"hi"};
    CHECK(exact[z + 2] == 'z' && padded[z + 5] == 0 && sum((int[]){1, z + 2, 3}, 3) == 6);
    for (int turn = 0; turn < 2; turn++) {
        int fresh[8] = {turn}, *pointer = &(int){turn};
        CHECK(fresh[z + 5] == 0 && *pointer == turn);
        fresh[z + 5] = *pointer = 77;
        int fixed[20] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18};
        int changing[200] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18};
        CHECK(fixed[z + 17] == 18 && fixed[z + 19] == 0 && changing[z + 17]++ == 18 && changing[z + 199]++ == 0);
    }
    DONE;
}
