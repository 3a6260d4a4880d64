// Groups whose size is no multiple of a gang each have their own local memory.
// global: 39
// local: 13
// expect: 144 121 100 81 64 49 36 25 16 9 4 1 0 625 576 529 484 441 400 361 324 289 256 225 196 169 1444 1369 1296
// expect: 1225 1156 1089 1024 961 900 841 784 729 676
kernel void test(global int *result) {
    int id = get_global_id(0);
    local int tile[13];
    tile[get_local_id(0)] = id * id;
    barrier(CLK_LOCAL_MEM_FENCE);
    result[id] = tile[12 - get_local_id(0)];
}
