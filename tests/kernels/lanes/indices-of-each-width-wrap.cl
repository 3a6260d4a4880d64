// An index that wraps between neighbouring work-items names the element that it would in any one of them. Each result
// counts the reads that differ from those by an index that the compiler cannot follow.
// global: 24
// arg: data=zeros:300
// arg: zero=0
// local: 24
// strays: it reads on both sides of each wrap
// expect: 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0
#define COMPARE(T, start, step, from)                                                  \
    {                                                                                  \
        T index = (T)(start + zero + step * id);                                       \
        hidden[id] = index;                                                            \
        long same = hidden[id];                                                        \
        wrong += (data + from)[index] != at(data, from + same);                        \
        wrong += vload3(0, data + from + index).z != at(data, from + same + 2);        \
        wrong += vload4(0, (global uchar *)data + index).w != (uchar)(at(data, (same + 3) >> 2) >> 8 * ((same + 3) & 3)); \
    }
#define STEPS(T, start, from) COMPARE(T, start - 5, 1, from) COMPARE(T, start + 5, -1, from) COMPARE(T, start - 9, 2, from)

int at(global int *data, long index) { return index >= 0 && index < 300 ? 0x01020305 * (index + 1) : 0; }

kernel void test(global int *result, global int *data, uint zero) {
    volatile local long hidden[24];
    uint id = get_global_id(0), wrong = 0;
    for (int i = id; i < 300; i += 24) data[i] = at(data, i);
    barrier(CLK_GLOBAL_MEM_FENCE);
    STEPS(uint, 0u, 0) STEPS(uint, 0u, 20 + (long)zero) STEPS(int, 0x80000000u, 0) STEPS(ushort, 0u, 0) STEPS(uchar, 0u, 0)
    STEPS(char, 128u, 150)
    result[id] = wrong;
}
