// A read-only host pointer is never written, even if a kernel might have changed the card's copy.
#include "cards.h"

static const cl_uint table[1024] = {1, 2, 3};

int main(void) {
    open_cards();
    cl_mem constants =
        clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR, sizeof table, (void *)table, NULL);
    cl_mem result = make_buffer(16);
    cl_kernel kernel = clCreateKernel(program, "blend", NULL);
    MUST(clSetKernelArg(kernel, 0, sizeof constants, &constants));
    MUST(clSetKernelArg(kernel, 1, sizeof result, &result));
    MUST(launch(gpu, kernel, 4, NULL, NULL));
    EXPECT(map(gpu, constants, CL_MAP_READ, 0, 16), table);
    EXPECT(stand_in.downloaded, 0);
    EXPECT(read_word(gpu, result, 2), 3);

    MUST(run(gpu, "stray", constants, 1, NULL, NULL));
    EXPECT(clFinish(gpu), CL_OUT_OF_RESOURCES);
    EXPECT(map(gpu, constants, CL_MAP_READ, 0, sizeof table), table);
}
