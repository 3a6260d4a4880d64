// Scalars and vectors of each width arrive whole.
// global: 1
// arg: c=-3
// arg: v=1.5,2.5,3.5
// arg: s=60000
// arg: d=0.25
// arg: w=1,2,3,4,5,6,7,-9000000000
// expect: -3 3.5 60000 0.25 -9000000000
kernel void test(char c, float3 v, ushort s, global double *result, double d, long8 w) {
    result[0] = c, result[1] = v.z, result[2] = s, result[3] = d, result[4] = w.s7;
}
