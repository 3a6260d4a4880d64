// The ways of walking memory that the CPU compiles specially. `T` is each type in turn; `n` and `s` are small.
// Every work-item writes only its own part of `out`, and reads of `a` may be out of range.
#define JOIN2(a, b) a##b
#define JOIN(a, b) JOIN2(a, b)
#define T2 JOIN(T, 2)
#define T4 JOIN(T, 4)
#define KERNEL(name) kernel void name(global T *out, global const T *a, global const int *at, int n, int s)
#define ID ((int)get_global_id(0))

KERNEL(row_sum) {
    T sum = s;
    for (int k = 0; k < n; k++)
        sum += a[ID * n + k] * a[k];
    out[ID] = sum;
}

KERNEL(row_from_before_the_start) {
    for (uint k = 0; k < n; k++)
        out[ID * n + k] = a[ID * (uint)s + k - 2] + 1;
}

KERNEL(row_inclusive_by_pointer) {
    global const T *from = a + get_global_id(0) * s;
    T most = 0;
    for (size_t k = s; k <= n; k++)
        most = max(most, *from++);
    out[ID] = most;
}

KERNEL(ragged_rows) {
    T sum = 0;
    for (int k = at[ID]; k < at[ID + 1] + s; k++)
        sum = sum + a[k] - a[at[k]];
    out[ID] = sum;
}

KERNEL(row_in_place) {
    global T *row = out + ID * n;
    for (int k = 0; k < n; k++)
        row[k] += a[k + ID];
    for (int k = 1; k < n; k++)
        row[k] += row[k - 1];
}

KERNEL(row_with_branches) {
    int count = s, odd = 5, other = -3;
    for (int k = ID * n; k < (ID + 1) * n; k++, other += 3) {
        if (a[k] > 40)
            count++;
        odd ^= at[k] + other;
        if (a[k] < 20)
            out[k] = a[k + 1];
    }
    if (n > 0)
        out[ID * n] = (count + odd + other) & 63;
}

KERNEL(row_total_that_is_seen) {
    int total = 0;
    for (int k = 0; k < n; k++) {
        total += at[k];
        out[ID * n + k] = total & 63;
    }
}

KERNEL(neighbours) {
    out[ID] = a[ID - 1] + a[ID] + a[ID + 1] + a[ID + 2];
}

KERNEL(overlapping_writes) {
    if (ID % 3 == 0) {
        out[ID] = a[ID];
        out[ID + 1] = s;
    }
}

KERNEL(triples) {
    out[ID] = a[3 * ID] + 2 * a[3 * ID + 1] + a[3 * ID + 2] + a[4 * ID + 1] + a[2 * ID + s];
}

KERNEL(backwards) {
    out[get_global_size(0) - 1 - ID] = a[n - ID] + a[ID];
}

KERNEL(quotients) {
    int row = 8 * (s + 1);
    out[ID] = a[ID / row * n + ID % row] + a[(ID + s) % row] + a[(ID >> 3) + ((ID ^ 16) & 31)] + a[(ID + n) % (n + 1)];
}

KERNEL(vectors_alike) {
    T4 sum = (T4)(1, 2, 3, 4);
    for (int k = 0; k < s; k++)
        sum = max(sum + vload4(ID + k, a), vload4(k, a));
    if (ID < n)
        vstore4(sum * a[ID], ID, out);
}

KERNEL(vectors_that_mix) {
    T4 v = vload4(ID, a) + (T)1;
    T2 pair = vload2(ID, a) * (T)2;
    vstore4(s & 1 ? v.yxzw : v + v.x, ID, out);
    vstore2(pair, 2 * get_global_size(0) + ID, out);
}

KERNEL(columns) {
    int y = get_global_id(1), rows = get_global_size(1);
    out[ID * rows + y] = a[ID * n + y] + a[y];
}
