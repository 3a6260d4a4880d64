// A seven-point Laplacian in double precision, with clamped neighbours.
// global: 128,128,64
// local: 32,4,2
// arg: field double[128*128*64] random 0 1
// out: result double[128*128*64] zeros
// bytes: 16*128*128*64
#define AT(x, y, z) field[((z) * ny + (y)) * nx + (x)]

kernel void laplace(global const double *field, global double *result) {
    int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    int nx = get_global_size(0), ny = get_global_size(1), nz = get_global_size(2);
    double sum = AT(max(x - 1, 0), y, z) + AT(min(x + 1, nx - 1), y, z);
    sum += AT(x, max(y - 1, 0), z) + AT(x, min(y + 1, ny - 1), z);
    sum += AT(x, y, max(z - 1, 0)) + AT(x, y, min(z + 1, nz - 1));
    result[(z * ny + y) * nx + x] = sum - 6 * AT(x, y, z);
}
