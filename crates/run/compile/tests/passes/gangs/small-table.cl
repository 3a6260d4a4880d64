// A table that fits in a few registers is read by permutes, and only a lane that strays from it needs the gather.
// bytes: 128
// global: 32
// local: 32
// remarks: 1 lookup; 0 gather
kernel void test(global const int *keys, constant float *table, global float *out) {
    out[get_global_id(0)] = table[keys[get_global_id(0)]];
}
