// Cases fall through, `default` stands anywhere, and `continue` inside a switch continues the loop.
// global: 8
// expect: 19 2345 1232349 42344 5 345 2349 2349
kernel void test(global int *result) {
    int me = get_global_id(0), trail = 0;
    for (int turn = 0; turn < 2; turn++) {
        switch (turn == 0 ? me : me == 3 ? 6 : me == 2 ? 7 : 100L) {
            int digit;
        case 0:
            trail = 1;
            break;
        case 2:
            digit = 1;
            trail = trail * 10 + digit;
        default:
        case 1:
            digit = 2;
            trail = trail * 10 + digit;
        case 5: {
            trail = trail * 10 + 3;
            if (me == 2 && turn == 0) continue;
        }
        case 3:
            trail = trail * 10 + 4;
        case 4:
        case 100:
            break;
        }
    }
    result[me] = trail * 10 + (me == 3 ? 4 : me == 1 || me == 4 || me == 5 ? 5 : 9);
}
