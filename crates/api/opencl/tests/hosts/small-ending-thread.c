// A thread with 64 KiB of stack builds and launches, also while it ends, and keeps its floating-point mode and flags.
#include "host.h"

#include <fenv.h>

static cl_mem total;

static void add_one(void *unused) {
    fesetround(FE_UPWARD);
    feclearexcept(FE_ALL_EXCEPT);
    cl_kernel kernel = kernel_on(total, "kernel void k(global int *a) { a[0] += 1.0f / 0.0f > 0.1f * 3; }");
    for (int i = 0; i < 3; i++) {
        MUST(launch(queue, kernel, 1, NULL, NULL));
        MUST(clFinish(queue));
    }
    EXPECT(fegetround(), FE_UPWARD);
    EXPECT(fetestexcept(FE_ALL_EXCEPT), 0);
}

static void *work(void *unused) {
    add_one(NULL);
    // A key that is made now has its destructor run after any of the driver's.
    pthread_key_t key;
    pthread_key_create(&key, add_one);
    pthread_setspecific(key, &total);
    return NULL;
}

int main(void) {
    open_device(CL_DEVICE_TYPE_CPU);
    total = make_buffer(4);
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 64 << 10);
    EXPECT(pthread_create(&thread, &attributes, work, NULL), 0);
    pthread_join(thread, NULL);
    EXPECT(read_word(queue, total, 0), 6);
}
