// The CPU and a card each write their own sub-buffer, at the same time.
#include "cards.h"

static volatile int has_started, may_end;

static void CL_CALLBACK write_late(void *block) {
    has_started = 1;
    AWAIT(may_end);
    **(int **)block = 42;
}

int main(void) {
    open_cards();
    cl_mem whole = make_buffer(1 << 20), first = make_part(whole, 0, 128), second = make_part(whole, 128, 128);
    const void *place = &first;
    MUST(clEnqueueNativeKernel(cpu, write_late, &first, sizeof first, 1, &first, &place, 0, NULL, NULL));
    AWAIT(has_started);
    MUST(run(gpu, "seven", second, 1, NULL, NULL));
    MUST(clFinish(gpu));
    may_end = 1;
    MUST(clFinish(cpu));
    MUST(run(gpu, "next", whole, 64, NULL, NULL));
    EXPECT(read_word(gpu, whole, 0), 3 * 42 + 1);
    EXPECT(read_word(cpu, whole, 32), 3 * 7 + 1);
}
