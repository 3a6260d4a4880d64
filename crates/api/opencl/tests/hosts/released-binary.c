// A program binary of version 1, as the first release stored it, still builds and runs.
#include "host.h"

int main(void) {
    static unsigned char bytes[1 << 16];
    const unsigned char *binary = bytes;
    size_t length = fread(bytes, 1, sizeof bytes, fopen("program-v1.bin", "rb"));
    open_device(CL_DEVICE_TYPE_CPU);
    cl_program program = clCreateProgramWithBinary(context, 1, &device, &length, &binary, NULL, &err);
    MUST(err);
    MUST(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "test", NULL);
    cl_mem result = make_buffer(4 * 8);
    MUST(clSetKernelArg(kernel, 0, sizeof result, &result));
    MUST(launch(queue, kernel, 8, NULL, NULL));
    for (int i = 0; i < 8; i++) EXPECT(read_word(queue, result, i), 3 * i);
}
