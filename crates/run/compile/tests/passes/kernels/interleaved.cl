// Neighbours that are reached through 32-bit indices are read together, whatever their types; a stencil's are not.
// flat: 3 read(global; 1 write(global
kernel void test(global uint *p) {
    int i = get_global_id(0);
    uint u = i;
    uint sum = p[3 * i] + p[3 * i + 2] + (((global float *)p)[3 * i + 1] > 0);
    uint slope = p[u - 1] - p[u];
    p[100 + 2 * u] = sum;
    p[101 + 2 * u] = slope;
}
