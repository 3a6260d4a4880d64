// A loop's length comes from local memory that nothing wrote.
// options: --check
// global: 4
// local: 4
// arg: result=zeros:4
// fault: branched on an uninitialised value
// fault: uninitialised-local.cl:18:
typedef struct { char count; int spare; } Entry;

kernel void test(global int *result) {
    local Entry entries[4];
    int id = get_local_id(0);
    Entry entry;
    entry.count = id;
    if (id != 2)
        entries[id] = entry;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < entries[id].count; i++)
        atomic_inc(&result[id]);
}
