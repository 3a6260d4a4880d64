// Looks values up at random places in a table.
// global: 2*1024*1024
// arg: table float[65536] random 0 1
// arg: indices int[2*1024*1024] random 0 65536
// out: result float[2*1024*1024] zeros
// bytes: 8*2*1024*1024
kernel void gather(global const float *table, global const int *indices, global float *result) {
    size_t i = get_global_id(0);
    result[i] = table[indices[i]];
}
