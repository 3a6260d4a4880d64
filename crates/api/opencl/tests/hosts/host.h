// What the host programs share: a device with a context and a queue, and short ways to use them.
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static cl_platform_id platform;
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static cl_int err;

#define EXPECT(got, want) expect_at(__LINE__, #got, (long)(got), (long)(want))
#define MUST(call) EXPECT(call, CL_SUCCESS)

static void expect_at(int line, const char *what, long got, long want) {
    if (got == want) return;
    printf("line %d: %s gave %ld, not %ld\n", line, what, got, want);
    _exit(1);
}

static cl_command_queue make_queue(cl_command_queue_properties flags) {
    cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, flags, 0};
    cl_int code;
    cl_command_queue made = clCreateCommandQueueWithProperties(context, device, properties, &code);
    MUST(code);
    return made;
}

static void open_device(cl_device_type type) {
    setvbuf(stdout, NULL, _IONBF, 0);
    MUST(clGetPlatformIDs(1, &platform, NULL));
    MUST(clGetDeviceIDs(platform, type, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &err);
    MUST(err);
    queue = make_queue(0);
}

// The kernel `k` of a source.
static cl_kernel make_kernel(const char *source) {
    cl_int code;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    MUST(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "k", &code);
    MUST(code);
    MUST(clReleaseProgram(program));
    return kernel;
}

// The same, with a buffer as its first argument.
static cl_kernel kernel_on(cl_mem buffer, const char *source) {
    cl_kernel kernel = make_kernel(source);
    MUST(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    return kernel;
}

// A buffer, which starts as zeros.
static cl_mem make_buffer(size_t size) {
    cl_int code;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, size, NULL, &code);
    MUST(code);
    return buffer;
}

static cl_int launch(cl_command_queue on, cl_kernel kernel, size_t items, cl_event *after, cl_event *event) {
    return clEnqueueNDRangeKernel(on, kernel, 1, NULL, &items, NULL, after != NULL, after, event);
}

static int read_word(cl_command_queue on, cl_mem buffer, size_t index) {
    int word = -1;
    MUST(clEnqueueReadBuffer(on, buffer, CL_TRUE, 4 * index, 4, &word, 0, NULL, NULL));
    return word;
}

static cl_int status_of(cl_event event) {
    cl_int status;
    MUST(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    return status;
}

static int count_threads(void) {
    char line[200];
    int threads = 0;
    FILE *file = fopen("/proc/self/status", "r");
    while (fgets(line, sizeof line, file)) sscanf(line, "Threads: %d", &threads);
    fclose(file);
    return threads;
}
