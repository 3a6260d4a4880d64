// A write past a private array fails the launch, although another follows it.
// global: 4
// local: 4
// arg: result=zeros:4
// fault: wrote outside a private variable of 16 bytes
// fault: `a`
kernel void test(global int *result) {
    int id = get_global_id(0), a[4], b[4];
    a[result[id]] = 1, b[result[id]] = 2;
    a[id + 1] = 99;
    result[id] = a[0] + b[result[id]];
}
