// However a pointer travels, a read past its variable gives zero, and never its neighbour's bytes.
// global: 8
// local: 8
// arg: given=local:4
// strays: it reads around each variable
// expect: 10101010 26262626 10101010 26262626 10101010 26262626 10101010 26262626
#include "routes.h"

constant int low[4] = {1, 2, 3, 4}, high[4] = {5, 6, 7, 8};

kernel void test(global int *result, local int *given) {
    int id = get_global_id(0), route = id / 2, which = id % 2, sum = result[id];
    int a[4] = {1, 2, 3, 4}, b[4] = {5, 6, 7, 8};
    local int own[4], next[4];
    if (id < 4) own[id] = id + 1, next[id] = given[id] = id + 5;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = sum - 40; i < 40; i++) {
        sum += route_private(route, which, a, b)[i] + 100 * route_constant(route, which, low, high)[i];
        sum += 10000 * route_local(route, which, own, given)[i] + 1000000 * (which ? next[i] : own[i]);
    }
    result[id] = sum;
}
