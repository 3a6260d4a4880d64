// A pointer that has been in memory and in an integer still cannot leave its variable.
// global: 4
// local: 4
// arg: result=zeros:4
// fault: wrote outside a private variable
#include "routes.h"

kernel void test(global int *result) {
    int id = get_global_id(0), a[4] = {0}, b[4] = {0};
    int *far = route_private(2, result[id], a + 4, b);
    *route_private(3, result[id], far, b) = 1;
    result[id] = b[id];
}
