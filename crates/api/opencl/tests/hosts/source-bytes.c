// Bytes that are not UTF-8 reach a kernel from its source and its options, and again from its binary. The warning of
// its first build is in the log.
#include "host.h"

static void run(cl_program program) {
    cl_mem result = make_buffer(8);
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    MUST(clSetKernelArg(kernel, 0, sizeof result, &result));
    MUST(launch(queue, kernel, 1, NULL, NULL));
    EXPECT(read_word(queue, result, 0), 0xe9);
    EXPECT(read_word(queue, result, 1), -4);
}

int main(void) {
    static unsigned char bytes[1 << 16];
    static char log[1 << 12];
    const unsigned char *binary = bytes;
    const char *source = "kernel void k(global int *r) { r[0] = (uchar)\"\xe9\"[0], r[1] = LETTER; r[0] == 1; }";
    size_t length;
    open_device(CL_DEVICE_TYPE_CPU);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    EXPECT(clBuildProgram(program, 0, NULL, "-DLETTER=0 -Werror", NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
    MUST(clBuildProgram(program, 0, NULL, "-x cl -DLETTER='\xfc'", NULL, NULL));
    MUST(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL));
    EXPECT(strstr(log, "[-Wunused-comparison]") != NULL, 1);
    run(program);

    MUST(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof length, &length, NULL));
    MUST(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    program = clCreateProgramWithBinary(context, 1, &device, &length, &binary, NULL, NULL);
    MUST(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    run(program);
}
