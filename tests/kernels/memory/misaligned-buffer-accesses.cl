// Scalars and vectors are read and written at any byte of a buffer, of local memory and of a constant table. A card
// refuses such addresses, and must never see them. Each result counts the bytes that differ from those expected.
// global: 8
// local: 8
// arg: bytes=zeros:512
// expect: 0 0 0 0 0 0 0 0
constant uchar table[32] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23};

#define TRY(T)                                                                   \
    *(global T *)(own + shift) = *(constant T *)(table + shift);                 \
    *(local T *)(row + 9 - shift) = *(global T *)(own + shift);                  \
    *(global T *)(own + 33) = *(local T *)(row + 9 - shift);                     \
    for (int i = 0; i < sizeof(T); i++) wrong += own[33 + i] != shift + i;

kernel void test(global int *result, global uchar *bytes) {
    local uchar rows[8][32];
    int id = get_global_id(0), shift = id + result[id], wrong = 0;
    global uchar *own = bytes + 64 * id;
    local uchar *row = rows[id];
    TRY(ushort) TRY(uint) TRY(float) TRY(double) TRY(uchar4) TRY(int4)
    result[id] = wrong;
}
