// Side effects happen once, and only where C says that an operand is evaluated.
// global: 1
// expect: 0 1 0
#include "check.h"

int bump(int *counter) { return ++*counter; }

kernel void test(global int *result) {
    int z = ZERO, count = 0, a[4] = {0}, i = z;
    CHECK(!(z && bump(&count)) && (!z || bump(&count)) && count == 0);
    CHECK((z || bump(&count)) && (bump(&count) && !z) && count == 2);
    CHECK((z ? bump(&count) : z + 1 ? 7 : bump(&count)) == 7 && count == 2);
    CHECK((z ? 1 : z ? 2 : z ? 3 : bump(&count)) == 3);
    a[i++] += 5;
    a[i++]--;
    ++a[i++];
    CHECK(i == 3 && a[0] == 5 && a[1] == -1 && a[2] == 1 && a[3] == 0);
    CHECK(sizeof(i++) == 4 && sizeof a / sizeof *a == 4 && i == 3);
    CHECK((i = 1, i += 2, i * 2) == 6);
    count += bump(&count);
    CHECK(count == 8);
    int x, y;
    uchar narrow;
    x = y = narrow = 257 + z;
    CHECK(x == 1 && y == 1 && (x += y += 2) == 4 && x-- == 4 && --x == 2);
    z ? (void)0 : (void)bump(&count);
    CHECK(count == 9 && 2[a] == 1);
    DONE;
}
