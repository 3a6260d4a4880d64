// One slice of a filter over a volume, with a border of zeros.
// global: 1024,512
// local: 32,8
// arg: a float[3*512*1024] random 0 1
// out: b float[512*1024] zeros
// arg: nj int 512
// arg: nk int 1024
kernel void run(global const float *a, global float *b, int nj, int nk) {
    int k = get_global_id(0), j = get_global_id(1), at = (nj + j) * nk + k, slice = nj * nk;
    if (j > 0 && j < nj - 1 && k > 0 && k < nk - 1)
        b[j * nk + k] = 2 * a[at - slice - nk - 1] + 4 * a[at + slice - nk - 1] + 5 * a[at - nk] + 7 * a[at] + 3 * a[at + nk]
                      + 8 * a[at - slice + 1] + 9 * a[at + slice + nk + 1];
    else
        b[j * nk + k] = 0;
}
