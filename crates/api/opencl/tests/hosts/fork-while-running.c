// A command that is running at a `fork` fails in the child, whose queue then goes on. The parent's ends as usual.
#include "host.h"

static volatile int has_started, may_end;

static void CL_CALLBACK hold(void *unused) {
    has_started = 1;
    while (!may_end) usleep(100);
}

int main(void) {
    open_device(CL_DEVICE_TYPE_CPU);
    cl_mem counter = make_buffer(4);
    cl_kernel kernel = kernel_on(counter, "kernel void k(global int *a) { a[0]++; }");
    cl_event running, dependent, behind;
    MUST(clEnqueueNativeKernel(queue, hold, NULL, 0, 0, NULL, NULL, 0, NULL, &running));
    MUST(launch(queue, kernel, 1, &running, &dependent));
    MUST(launch(queue, kernel, 1, NULL, &behind));
    while (!has_started) usleep(100);
    if (!fork()) {
        alarm(20);
        while (status_of(behind) > CL_COMPLETE) usleep(100);
        EXPECT(status_of(running), CL_OUT_OF_RESOURCES);
        EXPECT(status_of(dependent), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        EXPECT(clFinish(queue), CL_OUT_OF_RESOURCES);
        EXPECT(read_word(queue, counter, 0), 1);
        _exit(0);
    }
    may_end = 1;
    EXPECT(read_word(queue, counter, 0), 2);
    int status;
    wait(&status);
    EXPECT(status, 0);
}
