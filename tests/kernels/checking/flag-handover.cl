// The flag is raised before the data is written, so it hands nothing over.
// options: --check
// global: 2
// local: 2
// arg: result=zeros:2
// arg: flag=0
// fault: has a data race
kernel void test(global int *result, global int *flag) {
    if (get_global_id(0) == 0) {
        atomic_xchg(flag, 1);
        result[0] = 5;
    } else {
        while (!atomic_or(flag, 0)) {}
        result[1] = result[0];
    }
}
