// A step of the magnetic field on a grid.
// global: 1024,1024
// local: 32,8
// arg: ex float[1025*1024] random 0 1
// arg: ey float[1025*1024] random 0 1
// out: hz float[1024*1024] random 0 1
// arg: nx int 1024
// arg: ny int 1024
kernel void run(global const float *ex, global const float *ey, global float *hz, int nx, int ny) {
    int j = get_global_id(0), i = get_global_id(1);
    if (i < nx && j < ny)
        hz[i * ny + j] -= 0.7 * (ex[i * (ny + 1) + j + 1] - ex[i * (ny + 1) + j] + ey[(i + 1) * ny + j] - ey[i * ny + j]);
}
