// Program variables outlast launches, a last group may be short, and an image is read and written in one kernel.
#include "host.h"

static cl_program build(const char *source, const char *options) {
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    MUST(clBuildProgram(program, 0, NULL, options, NULL, NULL));
    return program;
}

static cl_int run(cl_program program, const char *name, cl_mem memory, size_t items, size_t group) {
    cl_kernel kernel = clCreateKernel(program, name, NULL);
    MUST(clSetKernelArg(kernel, 0, sizeof memory, &memory));
    return clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &group, 0, NULL, NULL);
}

int main(void) {
    open_device(CL_DEVICE_TYPE_CPU);
    cl_mem result = make_buffer(4 * 64);
    const char *counting =
        "int counts[2] = {3, 40}; int *chosen = &counts[1];"
        "kernel void bump(global int *r) { atomic_inc((global int *)to_global(chosen)); }"
        "kernel void tell(global int *r) { *r = counts[0] + counts[1]; }";
    cl_program first = build(counting, "-cl-std=CL3.0"), second = build(counting, "-cl-std=CL3.0");
    MUST(run(first, "bump", result, 10, 1));
    MUST(run(first, "tell", result, 1, 1));
    EXPECT(read_word(queue, result, 0), 53);
    MUST(run(second, "tell", result, 1, 1));
    EXPECT(read_word(queue, result, 0), 43);

    const char *sizes = "kernel void k(global int *r) { r[get_global_id(0)] = get_local_size(0) + 100 * get_num_groups(0); }";
    MUST(run(build(sizes, "-cl-std=CL3.0"), "k", result, 11, 4));
    EXPECT(read_word(queue, result, 7), 304);
    EXPECT(read_word(queue, result, 10), 303);
    EXPECT(run(build(sizes, ""), "k", result, 11, 4), CL_INVALID_WORK_GROUP_SIZE);
    EXPECT(run(build(sizes, "-cl-std=CL3.0 -cl-uniform-work-group-size"), "k", result, 11, 4), CL_INVALID_WORK_GROUP_SIZE);

    cl_image_format format = {CL_R, CL_SIGNED_INT32};
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 4, .image_height = 2, .image_row_pitch = 128, .buffer = result};
    cl_mem image = clCreateImage(context, CL_MEM_READ_WRITE, &format, &shape, NULL, &err);
    MUST(err);
    const char *copying =
        "kernel void k(read_write image2d_t m) { int x = get_global_id(0);"
        "write_imagei(m, (int2)(x, 1), read_imagei(m, (int2)(x, 0)) + x); }";
    MUST(run(build(copying, "-cl-std=CL3.0"), "k", image, 4, 4));
    EXPECT(read_word(queue, result, 32 + 3), 307);
}
