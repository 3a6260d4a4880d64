// The bounds of a binary search stay within the table, though neither is an induction variable.
// bytes: 4096
// remarks: 1 gather; 0 check; 1 divergent-loop
kernel void test(global const int *sorted, global int *out) {
    int low = 0, high = 1023;
    while (low < high) {
        int middle = (low + high) / 2;
        if (sorted[middle] < (int)get_global_id(0))
            low = middle + 1;
        else
            high = middle;
    }
    out[get_global_id(0)] = low;
}
