// However little address space is left, building and launching end in success or an error, and work once there is more.
#include "host.h"

#include <sys/resource.h>

static rlim_t bytes_in_use(void) {
    unsigned long pages = 0;
    FILE *file = fopen("/proc/self/statm", "r");
    EXPECT(fscanf(file, "%lu", &pages), 1);
    fclose(file);
    return pages * sysconf(_SC_PAGESIZE);
}

static void leave(rlim_t bytes) {
    struct rlimit limit;
    getrlimit(RLIMIT_AS, &limit);
    limit.rlim_cur = bytes ? bytes_in_use() + bytes : limit.rlim_max;
    EXPECT(setrlimit(RLIMIT_AS, &limit), 0);
}

// Each group of 64 has 256 MiB of private memory.
static const char *source = "kernel void k(global int *a, int n) { int t[1 << 20]; t[n] = 7;"
                            " barrier(CLK_GLOBAL_MEM_FENCE); a[get_global_id(0)] = t[a[64] + n]; }";

// Whether it got as far as the right result.
static int try(cl_program program, cl_mem a) {
    cl_int status;
    size_t size = 64;
    int n = 5;
    cl_event event;
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_STATUS, sizeof status, &status, NULL);
    if (status != CL_BUILD_SUCCESS && clBuildProgram(program, 0, NULL, "", NULL, NULL)) return 0;
    cl_kernel kernel = clCreateKernel(program, "k", &err);
    MUST(err);
    MUST(clSetKernelArg(kernel, 0, sizeof a, &a));
    MUST(clSetKernelArg(kernel, 1, sizeof n, &n));
    if (clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &size, &size, 0, NULL, &event)) return 0;
    clFinish(queue);
    if (status_of(event) != CL_COMPLETE) return 0;
    EXPECT(read_word(queue, a, 63), 7);
    return 1;
}

int main(void) {
    for (rlim_t mebibytes = 2; mebibytes <= 128; mebibytes *= 4) {
        int status;
        if (fork()) {
            wait(&status);
            EXPECT(status, 0);
            continue;
        }
        open_device(CL_DEVICE_TYPE_CPU);
        cl_mem a = make_buffer(4 * 65);
        cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
        leave(mebibytes << 20);
        EXPECT(try(program, a), 0);
        leave(0);
        EXPECT(try(program, a), 1);
        _exit(0);
    }
}
