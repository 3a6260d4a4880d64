// Copies an array that is larger than the caches. Its best rate stands for the machine's memory bandwidth.
// global: 16*1024*1024
// arg: from float[16*1024*1024] random 0 1
// out: to float[16*1024*1024] zeros
// bytes: 8*16*1024*1024
kernel void copy(global const float *from, global float *to) {
    size_t i = get_global_id(0);
    to[i] = from[i];
}
