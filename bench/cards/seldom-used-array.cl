// Follows links through a table that fits the cache, and seldom writes its large private array.
// global: 1048576
// arg: next uint[32768] random 0 32768
// out: results uint[1048576] zeros
kernel void chase(global const uint *next, global uint *results) {
    uint id = get_global_id(0), at = id & 32767, found[48], count = 0, sum = 0;
    for (int n = 0; n < 32; n++) {
        at = next[(at + n) & 32767];
        if (at < 300) found[count++] = at;
    }
    for (int i = 0; i < count; i++) sum = sum * 3 + found[count - 1 - i];
    results[id] = sum + at;
}
