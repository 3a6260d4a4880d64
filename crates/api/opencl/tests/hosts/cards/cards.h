// What the programs that need a card share: a context with the CPU and every card, and a queue on the first two.
#include "../host.h"
#include "../stand-in/stand-in.h"

static cl_device_id devices[4];
static cl_uint device_count;
static cl_command_queue cpu, gpu;
static cl_program program;
// The latest message for the context's callback.
static char message[1000];

static void CL_CALLBACK note(const char *text, const void *data, size_t size, void *unused) {
    snprintf(message, sizeof message, "%s", text);
}

static cl_uint count_devices(cl_device_type type) {
    cl_uint count = 0;
    MUST(clGetPlatformIDs(1, &platform, NULL));
    clGetDeviceIDs(platform, type, 0, NULL, &count);
    return count;
}

// The number of cards. What the driver says while it looks for them is left in `message`.
static cl_uint count_cards(void) {
    FILE *log = tmpfile();
    dup2(fileno(log), STDERR_FILENO);
    cl_uint count = count_devices(CL_DEVICE_TYPE_GPU);
    pread(fileno(log), message, sizeof message - 1, 0);
    return count;
}

#define EXPECT_MESSAGE(words) (puts(message), EXPECT(strstr(message, words) != NULL, 1))

static void open_context(void) {
    setvbuf(stdout, NULL, _IONBF, 0);
    MUST(clGetPlatformIDs(1, &platform, NULL));
    MUST(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 4, devices, &device_count));
    context = clCreateContext(NULL, device_count, devices, note, NULL, &err);
    MUST(err);
    const char *source = KERNELS;
    program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    MUST(clBuildProgram(program, 0, NULL, "", NULL, NULL));
}

// Afterwards `make_queue` makes queues on the first card.
static void open_cards(void) {
    open_context();
    device = devices[0];
    cpu = make_queue(0);
    device = devices[1];
    gpu = make_queue(0);
}

// Enqueues one of `KERNELS` on a buffer.
static cl_int run(cl_command_queue on, const char *name, cl_mem buffer, size_t items, cl_event *after,
                  cl_event *event) {
    cl_kernel kernel = clCreateKernel(program, name, NULL);
    MUST(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    cl_int code = launch(on, kernel, items, after, event);
    MUST(clReleaseKernel(kernel));
    return code;
}

static cl_mem make_part(cl_mem whole, size_t offset, size_t size) {
    cl_buffer_region region = {offset, size};
    cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &err);
    MUST(err);
    return part;
}

static void *map(cl_command_queue on, cl_mem buffer, cl_map_flags flags, size_t offset, size_t size) {
    void *mapped = clEnqueueMapBuffer(on, buffer, CL_TRUE, flags, offset, size, 0, NULL, NULL, &err);
    MUST(err);
    return mapped;
}

// Waits for what another thread brings about. If that never comes, the harness ends the program.
#define AWAIT(condition)                                                                                               \
    while (!(condition)) usleep(100)
