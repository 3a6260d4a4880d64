// A private array of longs is written as bytes and read as ints, at places that differ by lane.
// global: 18
// expect: 16843072 16859393 21102849 1124139265 16843076 16860417 21364993 1191248129 33686088 33704194 38404610
// expect: 1258422786 33686092 33705218 38666754 1325531650 50529104 50548995
__attribute__((noinline)) void set(uchar *bytes, int at, uchar value) { bytes[at] = value; }

kernel void test(global int *result) {
    int id = get_global_id(0);
    ulong words[3] = {0x0101010101010101, 0x0202020202020202, 0x0303030303030303};
    set((uchar *)words, id, 0x40 + id);
    result[id] = words[id / 8] >> id / 4 % 2 * 32;
}
