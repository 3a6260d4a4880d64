// A local size that the driver chooses is within the card's limit along z.
#include "cards.h"

int main(void) {
    open_cards();
    cl_mem buffer = make_buffer(4);
    cl_kernel kernel = clCreateKernel(program, "seven", NULL);
    MUST(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    MUST(clEnqueueNDRangeKernel(gpu, kernel, 3, NULL, (size_t[]){257, 257, 256}, NULL, 0, NULL, NULL));
    EXPECT(read_word(gpu, buffer, 0), 7);
}
