// Each work-item reads and writes one counter.
// options: --check
// global: 4
// local: 4
// arg: result=zeros:4
// fault: has a data race
// fault: counter-race.cl:9:
kernel void test(global int *result) {
    result[0] += 1;
}
