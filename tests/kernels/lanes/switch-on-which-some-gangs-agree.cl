// The first 64 work-items agree on each arm, and run the switch. The others do not, and run its melded copy.
// global: 96
// expect: 29 30 31 32 33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52
// expect: 53 54 55 56 57 58 59 60 61 62 63 64 65 66 67 68 69 70 71 72 73 74 75 76
// expect: 77 78 79 80 81 82 83 84 85 86 87 88 89 90 91 92 77 285 242 264 86 245 99 83
// expect: 312 260 278 93 292 106 91 303 284 292 100 307 113 99 298 302 306 107 317 120 106 321 326 320
kernel void test(global uint *result) {
    uint id = get_global_id(0), cells[4] = {id, 1, 2, 3}, top = 0;
    for (uint n = 0; n < 21; n++) {
        switch (((id < 64 ? 0 : id) + n * n + n / 2) % 7) {
        case 0: top = (top + 1) & 3; break;
        case 1: cells[top] *= 3; break;
        case 2: cells[top] += cells[(top + 3) & 3]; break;
        case 3: cells[top] ^= n; break;
        case 4: cells[top] /= n + 1; break;
        case 5: top = (top + 2) & 3; break;
        default: cells[top] += n;
        }
    }
    result[id] = (cells[0] + cells[1] + cells[2] + cells[3]) % 1000;
}
