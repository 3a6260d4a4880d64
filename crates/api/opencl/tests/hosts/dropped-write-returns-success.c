// A launch that drops a write makes the next `clFinish` or blocking call on its queue fail, once.
#include "host.h"

int main(void) {
    open_device(CL_DEVICE_TYPE_CPU);
    cl_mem buffer = make_buffer(16);
    cl_kernel kernel = kernel_on(buffer, "kernel void k(global int *o) { o[get_global_id(0)] += 7; }");
    cl_command_queue other = make_queue(0), unordered = make_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    int word;

    MUST(launch(queue, kernel, 64, NULL, NULL));
    MUST(clFinish(other));
    EXPECT(clFinish(queue), CL_OUT_OF_RESOURCES);
    MUST(clFinish(queue));

    MUST(launch(queue, kernel, 64, NULL, NULL));
    MUST(launch(queue, kernel, 4, NULL, NULL));
    EXPECT(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 4, &word, 0, NULL, NULL),
           CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    EXPECT(read_word(queue, buffer, 0), 21);

    MUST(launch(queue, kernel, 64, NULL, NULL));
    EXPECT(clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, 4, 0, NULL, NULL, &err), NULL);
    EXPECT(err, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    void *mapped = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, 4, 0, NULL, NULL, &err);
    MUST(clEnqueueUnmapMemObject(queue, buffer, mapped, 0, NULL, NULL));

    // A wait for a later command is a blocking call too.
    cl_event event;
    MUST(launch(queue, kernel, 64, NULL, NULL));
    MUST(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, 4, &word, 0, NULL, &event));
    EXPECT(clWaitForEvents(1, &event), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    MUST(clWaitForEvents(1, &event));

    // A program that waits for the launch's own event has heard.
    MUST(launch(queue, kernel, 64, NULL, &event));
    EXPECT(clWaitForEvents(1, &event), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    EXPECT(status_of(event), CL_OUT_OF_RESOURCES);
    MUST(clFinish(queue));

    // One that only holds the event has not.
    MUST(launch(unordered, kernel, 64, NULL, &event));
    EXPECT(clFinish(unordered), CL_OUT_OF_RESOURCES);
    MUST(clFinish(unordered));
}
