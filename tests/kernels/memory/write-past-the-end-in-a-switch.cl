// Arms that write one place may share the write. It still fails the launch, and names the switch's line or the arm's.
// global: 16
// arg: result=zeros:15
// fault: write-past-the-end-in-a-switch.cl:8:
// fault: the kernel `test` wrote
kernel void test(global int *result) {
    int id = get_global_id(0);
    switch (id % 7) { case 1: result[id] = 1; break;
    case 0: result[id] = 7; break;
    case 2: result[id] = id; break;
    case 3: result[id] = -id; break;
    case 4: result[id] = id * id; break;
    }
}
