// Commands that wait on an out-of-order queue cost the same each, however many there are. If each looked at all the
// others, these would outlast the harness's limit many times over.
#include "host.h"

enum { COMMANDS = 200000 };

int main(void) {
    open_device(CL_DEVICE_TYPE_CPU);
    cl_command_queue unordered = make_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_event gate = clCreateUserEvent(context, NULL);
    cl_mem buffer = make_buffer(4);
    int seven = 7;
    MUST(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, 4, &seven, 0, NULL, NULL));
    static int words[COMMANDS];
    for (int i = 0; i < COMMANDS; i++) {
        MUST(clEnqueueReadBuffer(unordered, buffer, CL_FALSE, 0, 4, &words[i], 1, &gate, NULL));
        if (i % 4 == 0) MUST(clEnqueueMarkerWithWaitList(unordered, 0, NULL, NULL));
    }
    MUST(clSetUserEventStatus(gate, CL_COMPLETE));
    MUST(clFinish(unordered));
    for (int i = 0; i < COMMANDS; i++) EXPECT(words[i], 7);
}
