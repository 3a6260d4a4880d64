// Labels of a macro's own, in a statement expression and in a block, with lanes that leave at different times.
// global: 4
// expect: 4100 1011 2022 4003
#define FIND(table, wanted) ({ \
    __label__ found; \
    int at = 0; \
    for (; at < 4; at++) if (table[at] == (wanted)) goto found; \
    found: at; })
#define ADD_UNLESS(sum, skips, more) do { __label__ end; if (skips) goto end; sum += more; end:; } while (0)
kernel void test(global int *result) {
    const char table[] = ("abcd");
    int id = get_global_id(0), sum = 0;
    for (int round = 0; round < 2; round++) sum += round ? FIND(table, 'a' + id) : 1000 * FIND(table, 'a' + (id % 3 ?: 9));
    ADD_UNLESS(sum, id, 100);
    if (id == 3) goto end;
    ADD_UNLESS(sum, !id, 10 * id);
end:
    result[id] = sum;
}
