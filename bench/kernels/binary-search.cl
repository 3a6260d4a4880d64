// Finds where each key belongs in a sorted array.
// global: 262144
// arg: sorted int[100000] sums 0 20
// arg: keys int[262144] random 0 950000
// out: places int[262144] zeros
// arg: n int 100000
kernel void search(global const int *sorted, global const int *keys, global int *places, int n) {
    int key = keys[get_global_id(0)], low = 0, high = n;
    while (low < high) {
        int middle = (low + high) / 2;
        if (sorted[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    places[get_global_id(0)] = low;
}
