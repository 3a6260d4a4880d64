// A chain of callbacks that never ends by itself does not keep the thread that began it. Queues that wait for each
// other, and for a user event, go on although there are more of them than threads.
#include "host.h"

enum { QUEUES = 300 };

static volatile int must_stop, has_stopped;

static void CL_CALLBACK again(cl_event last, cl_int status, void *unused) {
    cl_event event;
    if (last) MUST(clReleaseEvent(last));
    if ((has_stopped = must_stop)) return;
    MUST(clEnqueueMarkerWithWaitList(queue, 0, NULL, &event));
    MUST(clSetEventCallback(event, CL_COMPLETE, again, NULL));
}

int main(void) {
    open_device(CL_DEVICE_TYPE_CPU);
    again(NULL, CL_COMPLETE, NULL);
    cl_mem counter = make_buffer(4);
    cl_kernel kernel = kernel_on(counter, "kernel void k(global int *a) { a[0]++; }");
    cl_event gate = clCreateUserEvent(context, NULL), latest = gate;
    cl_command_queue queues[QUEUES];
    for (int i = 0; i < QUEUES; i++) queues[i] = make_queue(0);
    for (int i = 0; i < 2 * QUEUES; i++) MUST(launch(queues[i * 7 % QUEUES], kernel, 1, &(cl_event){latest}, &latest));
    MUST(clSetUserEventStatus(gate, CL_COMPLETE));
    MUST(clWaitForEvents(1, &latest));
    EXPECT(read_word(queue, counter, 0), 2 * QUEUES);
    must_stop = 1;
    while (!has_stopped) usleep(100);
}
