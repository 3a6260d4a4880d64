// What a test can ask of the stand-in for NVIDIA's driver, and what it can learn from it.
#include <stddef.h>

struct stand_in {
    // Set by the test.
    int cards, capability[4], version, start_error, is_busy;
    size_t room;
    // What each operation takes by the card's clock. It starts as a second, which no host's clock would say.
    float milliseconds;
    // While this is set, no kernel called `slow` ends.
    volatile int holds_slow;
    // While this is set, a launch from abreast's submitter is refused.
    volatile int refuses_submitter;

    // Counted by the stand-in.
    int starts, open_contexts, allocations, live_blocks, live_objects, launches, card_waits, marks, pins;
    int modules, early_starts, host_waits, submitted;
    size_t uploaded, downloaded;
};

// It is absent when a test runs on a real card.
extern struct stand_in stand_in __attribute__((weak));

// The stand-in runs no PTX. It knows these kernels by their names.
#define KERNELS                                                                                                        \
    "kernel void seven(global uint *o) { o[0] = 7; }"                                                                  \
    "kernel void next(global uint *o) { size_t i = get_global_id(0); o[i] = 3 * o[i] + 1; }"                           \
    "kernel void slow(global uint *o) { size_t i = get_global_id(0); o[i] = 3 * o[i] + 1; }"                           \
    "kernel void blend(global const uint *in, global uint *o) { size_t i = get_global_id(0); o[i] = in[i] + 5 * "      \
    "o[i]; }"                                                                                                          \
    "kernel void stray(global uint *o) { o[o[0] + 1000000000] = 1; }"                                                  \
    "kernel void crash(global uint *o) { o[0] = 1; }"
