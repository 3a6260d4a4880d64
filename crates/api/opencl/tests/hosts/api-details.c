// Small points of the API specification, one on each line that it prints.
#include "host.h"

#include <dlfcn.h>
static int bad;

static void expect(const char *what, long want, long got) {
    printf("%s %s: expected %ld, got %ld\n", want == got ? "ok   " : "FAULT", what, want, got);
    bad |= want != got;
}

static cl_int build(const char *source) {
    cl_program p = clCreateProgramWithSource(context, 1, &source, NULL, &err);
    return clBuildProgram(p, 0, NULL, "", NULL, NULL);
}

int main(void) {
    open_device(CL_DEVICE_TYPE_CPU);
    cl_mem m = make_buffer(4096);
    size_t one = 1;
    cl_ulong most, used;
    clGetDeviceInfo(device, CL_DEVICE_LOCAL_MEM_SIZE, 8, &most, NULL);
    cl_kernel k = make_kernel("kernel void k(global int *o, local int *a) { local int n; n = o[1]; a[o[2]] = 1; "
                              "barrier(CLK_LOCAL_MEM_FENCE); o[0] = a[n]; }");
    clSetKernelArg(k, 0, sizeof m, &m);
    clGetKernelWorkGroupInfo(k, device, CL_KERNEL_LOCAL_MEM_SIZE, 8, &used, NULL);
    clSetKernelArg(k, 1, most - used, NULL);
    clGetKernelWorkGroupInfo(k, device, CL_KERNEL_LOCAL_MEM_SIZE, 8, &used, NULL);
    if (used <= most)
        expect("launch whose CL_KERNEL_LOCAL_MEM_SIZE equals the device's", 0,
               clEnqueueNDRangeKernel(queue, k, 1, NULL, &one, &one, 0, NULL, NULL));
    clFinish(queue);
    cl_mem w = make_buffer(4096);
    clEnqueueMapBuffer(queue, w, CL_TRUE, CL_MAP_WRITE, 0, 256, 0, NULL, NULL, &err);
    clEnqueueMapBuffer(queue, w, CL_TRUE, CL_MAP_WRITE, 128, 256, 0, NULL, NULL, &err);
    expect("second, overlapping map for writing", CL_INVALID_OPERATION, err);
    cl_image_format format = {CL_ABGR, CL_UNORM_INT8};
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, 4, 4};
    clCreateImage(context, 0, &format, &shape, NULL, &err);
    expect("CL_ABGR image", 0, err);
    expect("build of a kernel that recurses", CL_BUILD_PROGRAM_FAILURE,
           build("int f(int n) { return n < 2 ? n : f(n - 1) + f(n - 2); } kernel void k(global int *o) { o[0] = "
                 "f(o[1]); }"));
    expect("build of a kernel with 2 GiB of private memory", CL_BUILD_PROGRAM_FAILURE,
           build("kernel void k(global int *o) { int a[1<<27], b[1<<27], c[1<<27], d[1<<27]; a[o[1]] = b[o[2]] = "
                 "c[o[3]] = d[o[4]] = 1; o[0] = a[o[5]] + b[o[6]] + c[o[7]] + d[o[8]]; }"));
    cl_context other = clCreateContext(NULL, 1, &device, NULL, NULL, &err);
    cl_mem foreign = clCreateBuffer(other, 0, 4, NULL, &err);
    expect("clSetKernelArg with another context's buffer (2026 text)", CL_INVALID_CONTEXT,
           clSetKernelArg(k, 0, sizeof foreign, &foreign));
    void *library = getenv("OCL_ICD_VENDORS") ? dlopen(getenv("OCL_ICD_VENDORS"), RTLD_LAZY) : NULL;
    if (library) expect("the library exports clGetPlatformInfo", 1, dlsym(library, "clGetPlatformInfo") != NULL);
    cl_kernel empty = make_kernel("kernel void k() {}");
    size_t prime = 2147483659;
    if (library)
        expect("global size 2147483659 (a prime), no local size", 0,
               clEnqueueNDRangeKernel(queue, empty, 1, NULL, &prime, NULL, 0, NULL, NULL));
    _exit(bad);
}
