// A value that only feeds itself round a loop goes, and so does a loop without effect.
// flat: 1 loop; 0 float
kernel void test(global uint *p) {
    p += 256 * get_global_id(0);
    float unused = 1;
    uint sum = 0, other = 0, count = p[0] & 15;
    for (uint i = 0; i < count; i++) { unused *= 1.5f; sum += i * i; }
    for (uint i = 0; i < count; i++) other += sum;
    p[1] = sum;
}
