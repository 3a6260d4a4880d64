// A switch on which all lanes agree is not melded, though its arms' values vary.
// flat: 0 agrees; 1 switch
kernel void test(global uint *p) {
    uint x = get_global_id(0), state = 0;
    #pragma nounroll
    for (int n = 0; n < 60; n++) {
        switch (state) {
        case 0: x += 3; break;
        case 1: x *= 5; break;
        case 2: x ^= n; break;
        case 3: x = ~x; break;
        case 4: x -= n; break;
        default: x >>= 1;
        }
        state = (state + p[n]) % 6;
    }
    p[100 + get_global_id(0)] = x;
}
