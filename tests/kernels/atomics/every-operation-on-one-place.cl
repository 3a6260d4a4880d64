// Each operation counts every work-item, whichever gang or thread it is in.
// global: 5000
// arg: result=0,0,0,0,99999,0,-1,0,0
// expect: 12497500 -15000 5000 -715 -1 -1 -1048576 2047 30588024
kernel void test(global int *result) {
    int id = get_global_id(0);
    atomic_add(&result[0], id);
    atomic_sub(&result[1], 3);
    atomic_inc(&result[2]);
    if (id % 7 == 0)
        atomic_dec(&result[3]);
    atomic_min(&result[4], (id - 1234) * (id - 1236));
    atomic_max((global uint *)&result[5], id - 10);
    atomic_and(&result[6], ~(1 << id % 20));
    atomic_or(&result[7], 1 << id % 11);
    atomic_xor(&result[8], id * 40503);
}
