// A card's loop makes the reads of sixteen iterations together, and the loop itself stays for the rest.
// costs: card
// flat: 2 loop; 18 read(global
kernel void test(global uint *p) {
    uint sum = 0, count = p[0] & 63;
    for (uint i = get_global_id(0); i < count + 20; i += 3) sum += p[i];
    p[1000 + get_global_id(0)] = sum;
}
