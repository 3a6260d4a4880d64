// The end of a member may be pointed to, a struct's last array may run on, and a cast reaches the whole struct.
// options: --check
// global: 1
// expect: 0 0 0 7 3 5 4
typedef struct { int length, items[1]; } list;
typedef struct { int first[2], grid[2][2]; } pair;

kernel void test(global int *result) {
    pair p = {{1, 2}, {{3, 4}, {5, 6}}};
    int two = 2 + result[0];
    ((global list *)result)->items[two] = 7;
    for (int *at = p.first; at != &p.first[two]; at++) result[4] += *at;
    result[5] = p.grid[0][two];
    result[6] = ((int *)p.first)[two + 1];
}
