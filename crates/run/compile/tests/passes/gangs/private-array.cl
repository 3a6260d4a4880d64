// An index from memory keeps an array in memory; a loop's counter does not.
// remarks: 1 private-memory; 2 unrolled
kernel void test(global int *p) {
    int id = get_global_id(0), chosen[8], counted[8], sum = 0;
    for (int i = 0; i < 8; i++)
        chosen[i] = counted[i] = p[i] * id;
    for (int i = 0; i < 8; i++)
        sum += counted[7 - i];
    p[id] = sum + chosen[p[id] & 7];
}
