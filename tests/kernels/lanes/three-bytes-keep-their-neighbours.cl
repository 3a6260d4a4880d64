// Three bytes of a lane may move as a word, but the fourth stays as it was.
// global: 16
// local: 16
// expect: 16 16 16 16
kernel void test(global int *result) {
    local uchar padded[16 * 4], dense[16 * 3 + 1];
    int id = get_local_id(0);
    vstore4((uchar4)(9, 9, 9, 200 + id), id, padded);
    dense[48] = 77;
    barrier(CLK_LOCAL_MEM_FENCE);
    vstore3((uchar3)(id, id + 16, id + 32), 0, padded + 4 * id);
    vstore3((uchar3)(3 * id, 3 * id + 1, 3 * id + 2), id, dense);
    barrier(CLK_LOCAL_MEM_FENCE);
    int other = 15 - id;
    atomic_add(result, all(vload4(other, padded) == (uchar4)(other, other + 16, other + 32, 200 + other)));
    atomic_add(result + 1, dense[other] == other);
    atomic_add(result + 2, dense[other + 16] == other + 16 && dense[other + 32] == other + 32);
    atomic_add(result + 3, dense[48] == 77);
}
