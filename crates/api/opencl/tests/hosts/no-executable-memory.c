// Kernels run under MemoryDenyWriteExecute as Linux has it since 6.3 (PR_SET_MDWE), also after a `fork`.
#include "executable-memory.h"

int main(void) {
    if (prctl(65, 1, 0, 0, 0)) return puts("this kernel has no PR_SET_MDWE"), 77;
    run_across_fork();
}
