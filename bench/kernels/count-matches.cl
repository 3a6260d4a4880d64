// Counts the points in a circle on one global atomic.
// global: 1024*1024
// arg: points int[2*1024*1024] random -1000 1000
// out: count uint[1] zeros
kernel void count_inside(global const int2 *points, global uint *count) {
    int2 p = points[get_global_id(0)];
    if (p.x * p.x + p.y * p.y < 500 * 500)
        atomic_inc(count);
}
