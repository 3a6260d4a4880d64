// Under a cap of 4 GB on the address space, 24 threads each launch a kernel, and the host still has room of its own.
#include "host.h"

#include <sys/resource.h>

enum { THREADS = 24, LAUNCHES = 5, ITEMS = 8 };

static cl_mem counter;
static pthread_barrier_t done;

static void *work(void *unused) {
    cl_command_queue own = make_queue(0);
    cl_kernel kernel = kernel_on(counter, "kernel void k(global int *a) { atomic_inc(a); }");
    for (int i = 0; i < LAUNCHES; i++) {
        MUST(launch(own, kernel, ITEMS, NULL, NULL));
        MUST(clFinish(own));
    }
    pthread_barrier_wait(&done);
    pause();
    return NULL;
}

int main(void) {
    struct rlimit limit = {4ul << 30, 4ul << 30};
    MUST(setrlimit(RLIMIT_AS, &limit));
    open_device(CL_DEVICE_TYPE_CPU);
    counter = make_buffer(4);
    pthread_barrier_init(&done, NULL, 2);
    for (int i = 0; i < THREADS; i++) {
        pthread_t thread;
        MUST(pthread_create(&thread, NULL, work, NULL));
        pthread_barrier_wait(&done);
    }
    EXPECT(read_word(queue, counter, 0), THREADS * LAUNCHES * ITEMS);
    EXPECT(malloc(300 << 20) != NULL, 1);
}
