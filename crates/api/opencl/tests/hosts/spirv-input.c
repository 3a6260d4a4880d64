// A module is specialised, linked with source, stored as a binary and run. One that is damaged gets a diagnostic.
#include "host.h"

static void check(cl_program program) {
    cl_kernel kernel = clCreateKernel(program, "k", &err);
    MUST(err);
    cl_mem result = make_buffer(4 * 8);
    MUST(clSetKernelArg(kernel, 0, sizeof result, &result));
    MUST(launch(queue, kernel, 8, NULL, NULL));
    for (int i = 0; i < 8; i++) EXPECT(read_word(queue, result, i), 10 * i);
}

static cl_program from_binary(const unsigned char *binary, size_t length) {
    cl_program program = clCreateProgramWithBinary(context, 1, &device, &length, &binary, NULL, &err);
    MUST(err);
    MUST(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    return program;
}

static void expect_refusal(unsigned *words, size_t length, const char *cause) {
    char log[1000];
    cl_program program = clCreateProgramWithIL(context, words, length, &err);
    MUST(err);
    EXPECT(clBuildProgram(program, 0, NULL, "", NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
    MUST(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL));
    if (!strstr(log, cause)) printf("%s\n", log);
    EXPECT(strstr(log, cause) != NULL, 1);
}

int main(void) {
    static unsigned words[1000];
    static unsigned char bytes[1 << 16];
    size_t length = fread(words, 1, sizeof words, popen("spirv-as --target-env spv1.0 -o - scale.spvasm", "r"));
    open_device(CL_DEVICE_TYPE_CPU);
    const char *source = "int twice(int x) { return 2 * x; }";
    cl_program units[] = {clCreateProgramWithIL(context, words, length, &err), clCreateProgramWithSource(context, 1, &source, NULL, NULL)};
    MUST(err);
    int factor = 5;
    EXPECT(clSetProgramSpecializationConstant(units[0], 8, 4, &factor), CL_INVALID_SPEC_ID);
    EXPECT(clSetProgramSpecializationConstant(units[0], 7, 2, &factor), CL_INVALID_VALUE);
    MUST(clSetProgramSpecializationConstant(units[0], 7, 4, &factor));
    for (int i = 0; i < 2; i++) MUST(clCompileProgram(units[i], 0, NULL, "", 0, NULL, NULL, NULL, NULL));
    cl_program linked = clLinkProgram(context, 0, NULL, "", 2, units, NULL, NULL, &err);
    MUST(err);
    check(linked);

    size_t size;
    unsigned char *binary = bytes;
    MUST(clGetProgramInfo(linked, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    MUST(clGetProgramInfo(linked, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    check(from_binary(bytes, size));
    // The same program, as version 2 of the format first stored it.
    check(from_binary(bytes, fread(bytes, 1, sizeof bytes, fopen("program-v2.bin", "rb"))));

    expect_refusal(words, length, "twice");
    EXPECT(clCreateProgramWithIL(context, words, length - 2, &err), NULL);
    EXPECT(err, CL_INVALID_VALUE);
    words[6] = 17;
    expect_refusal(words, length, "Pipes");
}
