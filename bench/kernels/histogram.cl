// Counts bytes with atomics, first in local memory and then in global.
// global: 32768
// local: 256
// arg: data uchar[2*1024*1024] random 0 256
// out: bins uint[256] zeros
// arg: n uint 2097152
kernel void histogram(global const uchar *data, global uint *bins, uint n) {
    local uint counts[256];
    counts[get_local_id(0)] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = get_global_id(0); i < n; i += get_global_size(0))
        atomic_inc(&counts[data[i]]);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&bins[get_local_id(0)], counts[get_local_id(0)]);
}
