// Each work-item brightens 64 neighbouring pixels.
// global: 4112
// arg: in float[4112*64] random 0 1
// out: out float[4112*64] zeros
kernel void brighten(global const float *in, global float *out) {
    for (int k = 0; k < 64; k++) {
        int at = get_global_id(0) * 64 + k;
        out[at] = in[at] * (2 - in[at]);
    }
}
