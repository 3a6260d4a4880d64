// A read stays after its arm's write, and a write before its arm's read or early exit.
// flat: 1 agrees
kernel void test(global uint *p) {
    p += 256 * get_global_id(0);
    uint sum = 0;
    #pragma nounroll
    for (int n = 0; n < 60; n++) {
        uint here = 100 + (p[n] & 1), there = 100 + (n & 1);
        switch ((p[n + 1] + n) % 6) {
        case 0: p[here] = n; sum += p[there]; break;
        case 1: p[here] = p[there] + 1; break;
        case 2: p[here] = p[there] * 3; break;
        case 3: if (sum & 1) break; p[here] = sum; break;
        case 4: p[here] = 5; if (sum & 2) continue; sum ^= p[there]; break;
        default: sum = sum * 7 + p[there];
        }
        sum++;
    }
    p[0] = sum;
}
