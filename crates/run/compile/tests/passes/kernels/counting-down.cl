// A card's loop that counts down to zero is unrolled like any other.
// costs: card
// flat: 2 loop; 17 = multiply
kernel void test(global uint *p) {
    uint x = p[get_global_id(0) + 1], n = p[0] & 63;
    while (n--) x *= x;
    p[get_global_id(0) + 1] = x;
}
