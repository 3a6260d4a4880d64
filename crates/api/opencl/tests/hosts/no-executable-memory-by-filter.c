// Kernels run under MemoryDenyWriteExecute in the form of a seccomp filter, also after a `fork`.
#include "executable-memory.h"

int main(void) {
    deny_write_execute();
    run_across_fork();
}
