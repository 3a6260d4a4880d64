// Sorts each group's keys in local memory.
// global: 131072
// local: 256
// arg: keys uint[131072] random 0 4294967296
// out: sorted uint[131072] zeros
kernel void sort(global const uint *keys, global uint *sorted) {
    local uint shared[256];
    uint id = get_local_id(0);
    shared[id] = keys[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint size = 2; size <= 256; size <<= 1) {
        for (uint stride = size >> 1; stride > 0; stride >>= 1) {
            uint mine = shared[id], other = shared[id ^ stride];
            bool keeps_least = ((id & size) == 0) == ((id & stride) == 0);
            barrier(CLK_LOCAL_MEM_FENCE);
            shared[id] = keeps_least ? min(mine, other) : max(mine, other);
            barrier(CLK_LOCAL_MEM_FENCE);
        }
    }
    sorted[get_global_id(0)] = shared[id];
}
