// Once the platform has been listed, a program forks in `main` and again in an `atexit` handler.
#include "host.h"

static void spawn(void) {
    if (!fork()) _exit(0);
    wait(NULL);
}

int main(void) {
    if (!fork()) {
        MUST(clGetPlatformIDs(1, &platform, NULL));
        spawn();
        atexit(spawn);
        exit(0);
    }
    int status;
    wait(&status);
    printf("expected: exit 0\ngot: %s %d\n", WIFSIGNALED(status) ? "signal" : "exit",
           WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status));
    return status != 0;
}
