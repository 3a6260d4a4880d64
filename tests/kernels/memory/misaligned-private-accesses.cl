// Scalars and vectors are read and written at any byte of a private array, by offsets that lanes share and that they do
// not. Each result counts the bytes that differ from those of a copy made byte by byte.
// global: 20
// expect: 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
#define MOVE(T)                                                                         \
    __attribute__((noinline)) int move_##T(uchar *bytes, int to, int from, uchar *copy) { \
        for (int i = 0; i < sizeof(T); i++) copy[to + i] = copy[from + i];              \
        *(T *)(bytes + to) = *(T *)(bytes + from);                                      \
        int wrong = 0;                                                                  \
        for (int i = 0; i < 47; i++) wrong += bytes[i] != copy[i];                      \
        return wrong;                                                                   \
    }
typedef struct { int a, b, c; } triple;
MOVE(ushort) MOVE(uint) MOVE(ulong) MOVE(uchar4) MOVE(int4) MOVE(triple)

kernel void test(global int *result) {
    uchar bytes[47], copy[47];
    int id = get_global_id(0), zero = result[id], wrong = 0;
    for (int i = 0; i < 47; i++) bytes[i] = copy[i] = 13 * id + i;
    for (int round = zero; round < 8; round++) {
        int to = 24 + (round < 4 ? round : id % 8), from = round < 4 ? 3 - round : (id + round) % 7;
        wrong += move_ushort(bytes, to, from, copy) + move_uint(bytes, from, to, copy);
        wrong += move_ulong(bytes, to, from + 1, copy) + move_uchar4(bytes, from + 2, to, copy);
        wrong += move_int4(bytes, to, from, copy) + move_triple(bytes, from, to + 1, copy);
    }
    result[id] = wrong + (*(ushort *)(bytes + 3) != (copy[3] | copy[4] << 8));
}
