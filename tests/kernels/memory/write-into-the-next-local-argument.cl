// An atomic operation past a local argument fails the launch, although another follows it.
// global: 4
// local: 4
// arg: result=zeros:4
// arg: a=local:32
// arg: b=local:32
// fault: wrote outside a local variable
kernel void test(global int *result, local int *a, local int *b) {
    int id = get_global_id(0);
    b[id] = 0;
    atomic_inc(a + 29 + id);
    result[id] = b[id];
}
