// A large switch serves the lanes that agree, turn by turn, while some leave the loop around it.
// global: 12
// expect: 3 6 20 3 44 55 -1 21 24 1000 1000 1000
kernel void test(global int *result) {
    int id = get_global_id(0), sum = 0;
    for (int turn = 0; turn < 3; turn++) {
        switch (id) {
        case 0: sum += 1; break;
        case 1: sum += 2; continue;
        case 2: if (turn == 2) goto done; sum += 9;
        case 3: sum += 1; break;
        case 4: sum = 44; goto done;
        case 5: sum = 55; break;
        case 6: result[id] = -1; return;
        case 7: sum += 7; break;
        case 8: sum += 8; break;
        default: sum = 1000;
        }
    }
done:
    result[id] = sum;
}
