// Two local arguments and a local variable are three separate objects.
// global: 6
// local: 3
// arg: bytes=local:3
// arg: vectors=local:3
// expect: 112 223 1 412 523 301
kernel void test(global int *result, local char *bytes, local long4 *vectors) {
    local short shorts[3];
    int id = get_local_id(0), next = (id + 1) % 3;
    bytes[id] = id + 1, shorts[id] = 10 * id, vectors[id] = 100 * get_global_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    result[get_global_id(0)] = bytes[next] + shorts[next] + vectors[next].w;
}
