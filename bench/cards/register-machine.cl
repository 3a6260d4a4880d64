// A register machine with 16 registers; every work-item runs another part of the program.
// global: 32768
// arg: code uint[4096] random 0 65536
// out: results uint[32768] zeros
kernel void run(global const uint *code, global uint *results) {
    uint id = get_global_id(0), r[16], pc = id * 13;
    for (int i = 0; i < 16; i++) r[i] = id * i + 1;
    for (int n = 0; n < 128; n++) {
        uint w = code[pc++ & 4095], d = (w >> 4) & 15, a = (w >> 8) & 15, b = (w >> 12) & 15;
        switch (w & 15) {
        case 0: r[d] = r[a] + r[b]; break;
        case 1: r[d] = r[a] - r[b]; break;
        case 2: r[d] = r[a] * r[b]; break;
        case 3: r[d] = r[a] & r[b]; break;
        case 4: r[d] = r[a] | r[b]; break;
        case 5: r[d] = r[a] ^ r[b]; break;
        case 6: r[d] = r[a] << (r[b] & 31); break;
        case 7: r[d] = r[a] >> (r[b] & 31); break;
        case 8: r[d] = w; break;
        case 9: r[d] = min(r[a], r[b]); break;
        case 10: if (r[a] & 1) pc += b; break;
        case 11: r[d] = code[r[a] & 4095]; break;
        case 12: r[d] = r[a] / (r[b] | 1); break;
        default: break;
        }
    }
    uint s = 0;
    for (int i = 0; i < 16; i++) s = s * 31 + r[i];
    results[id] = s;
}
