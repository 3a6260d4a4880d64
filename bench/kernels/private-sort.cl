// The median of each window, by an insertion sort in a private array.
// global: 32768
// arg: signal int[32768+24] random 0 10000
// out: medians int[32768] zeros
#define WINDOW 25

kernel void median(global const int *signal, global int *medians) {
    int window[WINDOW];
    for (int i = 0; i < WINDOW; i++) {
        int value = signal[get_global_id(0) + i], j = i;
        for (; j > 0 && window[j - 1] > value; j--)
            window[j] = window[j - 1];
        window[j] = value;
    }
    medians[get_global_id(0)] = window[WINDOW / 2];
}
