// A switch may jump into the middle of a loop, as Duff's device and coroutines do.
// global: 8
// expect: 4 34 234 1234 41234 341234 2341234 12341234
kernel void test(global int *result) {
    int count = get_global_id(0) + 1, turns = (count + 3) / 4, trail = 0;
    switch (count % 4) {
    case 0:
        do {
            trail = trail * 10 + 1;
        case 3:
            trail = trail * 10 + 2;
        case 2:
            trail = trail * 10 + 3;
        case 1:
            trail = trail * 10 + 4;
        } while (--turns > 0);
    }
    result[get_global_id(0)] = trail;
}
