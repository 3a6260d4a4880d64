// Moves an array of structs, and bounces them off the floor.
// global: 262144
// arg: before float[262144*8] random -1 1
// out: after float[262144*8] zeros
// arg: dt float 0.01
// bytes: 64*262144
typedef struct {
    float x, y, z, mass;
    float vx, vy, vz, age;
} Particle;

kernel void advance(global const Particle *before, global Particle *after, float dt) {
    Particle p = before[get_global_id(0)];
    p.vy -= 9.81f * dt;
    if (p.y < -0.9f && p.vy < 0)
        p.vy *= -0.7f;
    p.x += p.vx * dt;
    p.y += p.vy * dt;
    p.z += p.vz * dt;
    p.age += dt;
    after[get_global_id(0)] = p;
}
