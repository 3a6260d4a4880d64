// However a pointer travels, it reaches every element of its own variable or buffer.
// global: 8
// local: 8
// arg: given=local:5
// arg: table=70,80,90
// arg: other=1,2
// expect: 0 0 0 0 0 0 0 0
#include "routes.h"

constant int primes[4] = {2, 3, 5, 7};

kernel void test(global int *result, constant int *table, local int *given, global int *other) {
    int id = get_global_id(0), route = id / 2, which = id % 2, wrong = result[id];
    int a[3] = {1, 2, 3}, b[5] = {4, 5, 6, 7, 8};
    local int own[4];
    int *last = route_private(route, which, a + 3, b + 5) - 1;
    *last += 10;
    wrong += a[2] + 100 * b[4] != (which ? 1803 : 813);
    wrong += route_constant(route, which, primes + 4, table + 3)[-1] != (which ? 90 : 7);
    wrong += route_global(route, which, other, other + 2)[-which] != 1 + which;
    route_local(route, which, own, given + 1)[route] = id;
    barrier(CLK_LOCAL_MEM_FENCE);
    wrong += (which ? given[route + 1] : own[route]) != id;
    wrong += (last == a + 2) == which || last == 0;
    result[id] = wrong;
}
