// Forces between the particles of a box and those of its neighbours, which pass through local memory.
// global: 64*128
// local: 128
// arg: places float[64*100*4] random 0 1
// out: forces float[64*100*4] zeros
// tolerance: 0.001
typedef struct { float v, x, y, z; } Particle;
kernel void boxes(global const Particle *places, global Particle *forces) {
    local Particle home[100], away[100];
    int box = get_group_id(0), t = get_local_id(0);
    for (int i = t; i < 100; i += 128) home[i] = places[box * 100 + i];
    for (int k = 0; k < 8; k++) {
        for (int i = t; i < 100; i += 128) away[i] = places[(box + k) % 64 * 100 + i];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int i = t; i < 100; i += 128)
            for (int j = 0; j < 100; j++) {
                float r = home[i].v + away[j].v - (home[i].x * away[j].x + home[i].y * away[j].y + home[i].z * away[j].z);
                float e = exp(-0.5f * r);
                forces[box * 100 + i].v += e;
                forces[box * 100 + i].x += 2 * e * (home[i].x - away[j].x + 1);
            }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
