// Shades points by their material. Neighbours share one, so a warp agrees on the switch.
// global: 262144
// arg: kinds uchar[262144] random 0 6
// arg: values float[262144] random 0.1 1
// out: colours float[262144] zeros
kernel void shade(global const uchar *kinds, global const float *values, global float *colours) {
    int id = get_global_id(0);
    float c = 0;
    for (int n = 0; n < 16; n++) {
        int at = (id + n * 4099) & 262143;
        float v = values[at];
        switch (kinds[(id / 32 + n * 4099)]) {
        case 0: c += v * 0.5f; break;
        case 1: c += v * v * (3 - 2 * v); break;
        case 2: c += sqrt(v); break;
        case 3: c += 1 / (1 + v); break;
        case 4: c += exp(-v); break;
        case 5: c = fmax(c, v); break;
        }
    }
    colours[id] = c;
}
