// The variables of a callee start afresh in each turn of the loop that it is inlined into.
// flat: 0 private; 0 call; 1 loop; 0 = undefined
#define MIX(x) x = x * 31 + (x >> 7); x ^= x << 3;
#define FOUR(s) s s s s
void fill(uint *out, uint x) {
    if (x & 1) {
        FOUR(FOUR(FOUR(MIX(x))))
        *out = x;
    }
}
uint twice(uint x) {
    uint first, second;
    fill(&first, x);
    fill(&second, x >> 1);
    return (x & 3) == 3 ? first + second : x;
}
kernel void test(global uint *p) {
    p += 256 * get_global_id(0);
    uint count = p[0] & 15;
    for (uint i = 0; i < count; i++) p[i + 1] = twice(p[i + 1] + i);
}
