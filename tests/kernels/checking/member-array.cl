// An index leaves a struct's member, and stays within the struct.
// options: --check
// global: 4
// arg: result=zeros:4
// fault: used the index 3 in a struct's member that is an array of 3 elements
// fault: member-array.cl:12:
// fault: work-item (3, 0, 0)
typedef struct { int counts[3], total; } histogram;

kernel void test(global int *result) {
    global histogram *all = (global histogram *)result;
    all->counts[get_global_id(0)] = 1;
}
