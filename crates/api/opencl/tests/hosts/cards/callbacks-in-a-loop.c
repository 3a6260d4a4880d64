// A loop of launches ends its own earlier commands, but leaves their callbacks to another thread.
#include "cards.h"

enum { LAUNCHES = 2000 };

static pthread_mutex_t held = PTHREAD_MUTEX_INITIALIZER;
static volatile int calls;

static void CL_CALLBACK count(cl_event event, cl_int status, void *unused) {
    pthread_mutex_lock(&held);
    calls++;
    pthread_mutex_unlock(&held);
}

int main(void) {
    open_cards();
    cl_mem buffer = make_buffer(4);
    for (int i = 0; i < LAUNCHES; i++) {
        cl_event event;
        pthread_mutex_lock(&held);
        MUST(run(gpu, "next", buffer, 1, NULL, &event));
        pthread_mutex_unlock(&held);
        MUST(clSetEventCallback(event, CL_COMPLETE, count, NULL));
    }
    AWAIT(calls == LAUNCHES);
}
