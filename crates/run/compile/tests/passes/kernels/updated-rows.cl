// A card's reads pass the writes of earlier iterations, but not those of the bytes that they read.
// costs: card
// flat: 4 loop
kernel void test(global uint *p) {
    uint count = p[0] & 63;
    global uint *row = p + 1 + 80 * get_global_id(0);
    for (int i = 0; i < count; i++) row[i] = row[i] * 3 + 1;
    for (int i = 0; i < count; i++) row[i + 3] += row[i] * 5;
}
