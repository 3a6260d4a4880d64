// A window stays as it is if most lanes have only a part of it, or if its lanes work together.
// global: 256
// bytes: 4096
// remarks: 0 aligned-window
kernel void test(global const int *row, global int *out) {
    int x = get_global_id(0), sum = 0;
    for (int k = max(x - 100, 0); k < min(x + 100, 256); k++)
        sum += row[k];
    for (int k = max(x - 4, 0); k < min(x + 5, 256); k++)
        sum += sub_group_non_uniform_reduce_add(row[k]);
    out[x] = sum;
}
