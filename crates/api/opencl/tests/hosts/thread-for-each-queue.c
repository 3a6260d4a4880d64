// A thousand queues that become ready at once get no more threads than the cores warrant.
#include "host.h"

enum { QUEUES = 1000 };

int main(void) {
    open_device(CL_DEVICE_TYPE_CPU);
    cl_uint cores;
    MUST(clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof cores, &cores, NULL));
    cl_mem counter = make_buffer(4);
    cl_kernel kernel = kernel_on(counter, "kernel void k(global int *a) { atomic_inc(a); }");
    cl_event gate = clCreateUserEvent(context, NULL);
    cl_command_queue queues[QUEUES];
    for (int i = 0; i < QUEUES; i++) MUST(launch(queues[i] = make_queue(0), kernel, 1, &gate, NULL));
    MUST(clSetUserEventStatus(gate, CL_COMPLETE));
    for (int i = 0; i < QUEUES; i++) MUST(clFinish(queues[i]));
    EXPECT(read_word(queue, counter, 0), QUEUES);
    printf("%d threads on %d cores\n", count_threads(), cores);
    return count_threads() > 2 * cores + 8;
}
