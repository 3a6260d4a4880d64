// The flux through the four faces of each cell of an unstructured mesh.
// global: 98304
// local: 192
// arg: around int[4*98304] random -2 98304
// arg: normals float[12*98304] random -1 1
// arg: state float[4*98304] random 1 2
// out: flux float[2*98304] zeros
// arg: cells int 98304
// tolerance: 0.001
kernel void faces(global const int *around, global const float *normals, global const float *state, global float *flux, int cells) {
    int i = get_global_id(0);
    float density = state[i], mass = 0, push = 0;
    float3 momentum = (float3)(state[i + cells], state[i + 2 * cells], state[i + 3 * cells]);
    float speed = sqrt(dot(momentum, momentum)) / density;
    for (int j = 0; j < 4; j++) {
        int other = around[i + j * cells];
        float3 n = (float3)(normals[i + j * cells], normals[i + (j + 4) * cells], normals[i + (j + 8) * cells]);
        if (other >= 0) {
            float its_density = state[other];
            float3 its = (float3)(state[other + cells], state[other + 2 * cells], state[other + 3 * cells]);
            float damping = -0.1f * sqrt(dot(n, n)) * (speed + sqrt(dot(its, its)) / its_density);
            mass += damping * (density - its_density) + 0.5f * dot(n, momentum + its);
            push += damping * (momentum.x - its.x);
        } else if (other == -1) {
            push += n.x * density;
        }
    }
    flux[i] = mass, flux[i + cells] = push;
}
