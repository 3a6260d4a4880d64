// A read through a generic pointer that no loop changes is made early, when it is not yet known which space it is in.
// options: --options=-cl-std=CL3.0
// global: 8
// local: 8
// arg: choices=1,3,0,0,0,0,0,0
// expect: 0 3 6 9 12 15 18 21
kernel void test(global int *result, global int *choices) {
    local int cells[8];
    int id = get_local_id(0), sum = 0, own[4096];
    cells[id] = id;
    for (int i = 0; i < 4096; i++) own[i] = i;
    int *p = choices[0] == 0 ? (int *)choices : choices[0] == 1 ? (int *)cells : (int *)own;
    for (int i = 0; i < choices[1]; i++) sum += p[id];
    result[id] = sum;
}
