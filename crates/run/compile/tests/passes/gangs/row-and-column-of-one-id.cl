// A gang that passes the end of a row reads each of its two rows with a load, and gathers only if it has more.
// width: 16
// remarks: 1 guessed-stride
// vector: 3 load(f32)
kernel void test(global const float *picture, global float *out) {
    int id = get_global_id(0);
    out[id] = picture[id / 53 * 64 + id % 53];
}
