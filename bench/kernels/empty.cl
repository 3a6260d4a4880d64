// Does nothing, so its time is that of a launch and the wait for it.
// global: 1
// out: result int[1] zeros
// launches: 200
kernel void empty(global int *result) {}
