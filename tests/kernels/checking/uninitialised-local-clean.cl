// Every element that is read was written, and padding may be copied.
// options: --check
// global: 4
// local: 4
// expect: 0 1 2 3
typedef struct { char count; int spare; } Entry;

kernel void test(global int *result) {
    local Entry entries[4];
    int id = get_local_id(0);
    Entry entry;
    entry.count = id;
    entries[id] = entry;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < entries[id].count; i++)
        atomic_inc(&result[id]);
}
