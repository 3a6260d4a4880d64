// The pull of every body on every other, in the float4 style.
// global: 2048
// local: 64
// arg: bodies float[2048*4] random 0 1
// out: forces float[2048*4] zeros
// arg: n int 2048
// flops: 20*2048*2048
// tolerance: 0.001
kernel void attract(global const float4 *bodies, global float4 *forces, int n) {
    float4 self = bodies[get_global_id(0)], force = 0;
    for (int j = 0; j < n; j++) {
        float4 other = bodies[j];
        float4 d = (float4)(other.xyz - self.xyz, 0);
        float inverse = rsqrt(dot(d, d) + 0.01f);
        force += d * (other.w * inverse * inverse * inverse);
    }
    forces[get_global_id(0)] = force;
}
