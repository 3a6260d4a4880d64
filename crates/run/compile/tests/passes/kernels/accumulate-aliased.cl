// Unless something else in the loop may touch it.
// flat: 1 if %; 1 loop; 3 read(global
kernel void test(global uint *p) {
    p += 256 * get_global_id(0);
    uint count = p[0] & 15;
    for (uint i = 0; i < count; i++) p[3] += p[i] + 1;
}
