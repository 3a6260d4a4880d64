// Pageable memory goes through stages, in order and to its last byte. Memory that was mapped from a
// `CL_MEM_ALLOC_HOST_PTR` buffer is pinned, and needs no thread.
#include "cards.h"

enum { WORDS = (17 << 18) + 3, SIZE = 4 * WORDS };

int main(void) {
    open_cards();
    cl_uint *words = malloc(SIZE);
    for (int i = 0; i < WORDS; i++) words[i] = i;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, SIZE, words, NULL);
    MUST(run(gpu, "next", buffer, 1, NULL, NULL));
    MUST(clEnqueueReadBuffer(gpu, buffer, CL_FALSE, 0, SIZE, words, 0, NULL, NULL));
    MUST(clEnqueueWriteBuffer(gpu, buffer, CL_FALSE, 4, SIZE - 4, words, 0, NULL, NULL));
    MUST(clFinish(gpu));
    MUST(clEnqueueReadBuffer(cpu, buffer, CL_TRUE, 0, SIZE, words, 0, NULL, NULL));
    EXPECT(words[1], 1);
    for (int i = 2; i < WORDS; i++) EXPECT(words[i], i - 1);

    cl_mem stage = clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, 1 << 20, NULL, NULL);
    cl_uint *pinned = map(gpu, stage, CL_MAP_WRITE, 0, 1 << 20);
    EXPECT(stand_in.pins, 1);
    MUST(run(gpu, "slow", buffer, 1, NULL, NULL));
    MUST(clFinish(gpu));
    stand_in.holds_slow = 1;
    stand_in.downloaded = 0;
    MUST(run(gpu, "slow", buffer, 1, NULL, NULL));
    MUST(clEnqueueReadBuffer(gpu, buffer, CL_FALSE, 0, 1 << 20, pinned, 0, NULL, NULL));
    AWAIT(stand_in.downloaded == 1 << 20);
    stand_in.holds_slow = 0;
    MUST(clFinish(gpu));
    EXPECT(pinned[0], 13);
}
