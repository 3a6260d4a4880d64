// global: 2
// fault: trap-fails-the-launch.cl:5
// arg: result=zeros:1
kernel void test(global int *result) {
    if (get_global_id(0) == 1) __builtin_trap();
}
