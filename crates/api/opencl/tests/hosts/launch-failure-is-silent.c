// A launch that cannot get its private memory makes some call fail.
#include "host.h"

int main(void) {
    open_device(CL_DEVICE_TYPE_CPU);
    cl_kernel k =
        make_kernel("kernel void k(global int *o, int n) { int a[1 << 24]; int i = get_global_id(0);"
                    " a[(i + n) & 0xffffff] = 7; barrier(CLK_GLOBAL_MEM_FENCE); o[i] = a[(i + o[i]) & 0xffffff]; }");
    size_t size;
    MUST(clGetKernelWorkGroupInfo(k, device, CL_KERNEL_WORK_GROUP_SIZE, sizeof size, &size, NULL));
    cl_mem o = make_buffer(4 * size);
    int zero = 0, got = -1;
    MUST(clSetKernelArg(k, 0, sizeof o, &o));
    MUST(clSetKernelArg(k, 1, 4, &zero));
    cl_int launched = clEnqueueNDRangeKernel(queue, k, 1, NULL, &size, &size, 0, NULL, NULL);
    cl_int finished = clFinish(queue);
    cl_int read = clEnqueueReadBuffer(queue, o, CL_TRUE, 0, 4, &got, 0, NULL, NULL);
    printf("CL_KERNEL_WORK_GROUP_SIZE %zu\nexpected: o[0] = 7, or an error from some call\n", size);
    printf("got: o[0] = %d; enqueue %d, finish %d, read %d\n", got, launched, finished, read);
    cl_event e;
    cl_int status;
    if (!clEnqueueNDRangeKernel(queue, k, 1, NULL, &size, &size, 0, NULL, &e)) {
        clFinish(queue);
        clGetEventInfo(e, CL_EVENT_COMMAND_EXECUTION_STATUS, 4, &status, NULL);
        printf("(the same launch with an event: status %d)\n", status);
    }
    return got != 7 && !launched && !finished && !read;
}
