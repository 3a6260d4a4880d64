// The host fills one sub-buffer while the card works on another, and neither loses its writes.
#include "cards.h"

int main(void) {
    open_cards();
    cl_mem whole = make_buffer(1 << 20), first = make_part(whole, 0, 128), second = make_part(whole, 128, 128);
    int *written = map(gpu, first, CL_MAP_WRITE, 0, 128);
    MUST(run(gpu, "seven", second, 1, NULL, NULL));
    MUST(clFinish(gpu));
    written[0] = 42;
    int *read = map(gpu, second, CL_MAP_READ, 0, 128);
    EXPECT(read[0], 7);
    MUST(clEnqueueUnmapMemObject(gpu, second, read, 0, NULL, NULL));
    MUST(clEnqueueUnmapMemObject(gpu, first, written, 0, NULL, NULL));
    EXPECT(read_word(gpu, whole, 0), 42);
    EXPECT(read_word(gpu, whole, 32), 7);
}
