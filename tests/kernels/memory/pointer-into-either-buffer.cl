// A pointer that lanes take from different buffers reads from the right one.
// global: 10
// arg: a=1,2,3,4,5
// arg: b=10,20,30,40,50,60,70,80,90,100
// expect: 10 2 3 40 5 1 70 3 4 100
typedef struct { global const int *start; int length; } View;

kernel void test(global int *result, global const int *a, global const int *b) {
    int id = get_global_id(0);
    View views[2] = {{a, 5}, {b, 10}};
    View view = views[id % 3 == 0];
    result[id] = view.start[id % view.length];
}
