// A checksum of each record, a byte at a time, through a table in constant memory.
// global: 16384
// arg: records uchar[16384*128] random 0 256
// arg: table uint[256] random 0 4294967296
// out: sums uint[16384] zeros
// arg: length int 128
kernel void checksum(global const uchar *records, constant uint *table, global uint *sums, int length) {
    global const uchar *record = records + get_global_id(0) * length;
    uint sum = ~0u;
    for (int i = 0; i < length; i++)
        sum = table[(sum ^ record[i]) & 255] ^ sum >> 8;
    sums[get_global_id(0)] = ~sum;
}
