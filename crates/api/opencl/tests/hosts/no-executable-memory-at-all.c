// Where no code can be mapped, a launch fails and the context is told why. The interpreter needs none.
#include "executable-memory.h"

static char told[1000];

static void CL_CALLBACK listen(const char *message, const void *data, size_t size, void *unused) {
    snprintf(told, sizeof told, "%s", message);
}

int main(void) {
    deny_write_execute();
    deny(SYS_memfd_create, 0);
    open_device(CL_DEVICE_TYPE_CPU);
    context = clCreateContext(NULL, 1, &device, listen, NULL, NULL);
    queue = make_queue(0);
    cl_mem result = make_buffer(4);
    cl_event event;
    cl_int code = launch(queue, kernel_on(result, "kernel void k(global int *a) { a[0] = 7; }"), 1, NULL, &event);
    if (code == CL_SUCCESS) code = clWaitForEvents(1, &event);
    if (!strcmp(getenv("ABREAST_DEVICE"), "interp")) return code || read_word(queue, result, 0) != 7;
    printf("status %d: %s\n", code, told);
    return code == CL_SUCCESS || !strstr(told, "allow `memfd_create`, or use the device `interp`");
}
