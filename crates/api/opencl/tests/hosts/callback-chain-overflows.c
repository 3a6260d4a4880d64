// A callback enqueues the next command and registers itself again, 100,000 times, on a stack that stays shallow.
#include "host.h"

enum { STEPS = 100000 };

static cl_mem buffer;
static volatile int done;
static int word;

static void CL_CALLBACK next(cl_event last, cl_int status, void *unused) {
    if (last) clReleaseEvent(last);
    if (++done >= STEPS) return;
    cl_event event;
    MUST(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, 4, &word, 0, NULL, &event));
    MUST(clSetEventCallback(event, CL_COMPLETE, next, NULL));
    clFlush(queue);
}

int main(void) {
    if (!fork()) {
        alarm(60);
        open_device(CL_DEVICE_TYPE_CPU);
        buffer = make_buffer(4);
        next(NULL, 0, NULL);
        while (done < STEPS) usleep(1000);
        _exit(0);
    }
    int status;
    wait(&status);
    printf("expected: %d steps, exit 0\ngot: %s %d\n", STEPS, WIFSIGNALED(status) ? "signal" : "exit",
           WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status));
    return status != 0;
}
