// A place that a loop adds to is read before the loop and written after it.
// flat: 1 write(global; 2 read(global; 1 loop
kernel void test(global uint *p) {
    p += 256 * get_global_id(0);
    uint count = p[0] & 15;
    for (uint i = 0; i < count; i++) p[9] += i * i;
}
