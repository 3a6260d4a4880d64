// What each point would save if it moved to a new centre, with coordinates stored by dimension.
// global: 65536
// local: 256
// arg: coordinates float[65536*32] random 0 1
// arg: costs float[65536] random 0 10
// out: saving float[65536] zeros
// arg: centre local 128
// arg: points int 65536
// arg: dimensions int 32
kernel void gain(global const float *coordinates, global const float *costs, global float *saving, local float *centre,
                 int points, int dimensions) {
    int id = get_global_id(0);
    if (get_local_id(0) == 0)
        for (int i = 0; i < dimensions; i++) centre[i] = coordinates[i * points + 77];
    barrier(CLK_LOCAL_MEM_FENCE);
    float cost = 0;
    for (int i = 0; i < dimensions; i++) cost += (coordinates[i * points + id] - centre[i]) * (coordinates[i * points + id] - centre[i]);
    if (cost < costs[id]) saving[id] = costs[id] - cost;
}
