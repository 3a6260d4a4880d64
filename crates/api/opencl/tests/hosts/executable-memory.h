// What the tests of hosts that restrict executable memory share.
#include "host.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

// Makes this process's calls of `number` fail if their third argument has all of `bits`.
static void deny(int number, unsigned bits) {
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 4),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[2])),
        BPF_STMT(BPF_ALU | BPF_AND | BPF_K, bits),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, bits, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {sizeof steps / sizeof *steps, steps};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter)) {
        puts("this kernel has no seccomp filters");
        exit(77);
    }
}

// MemoryDenyWriteExecute as systemd sets it where Linux has no PR_SET_MDWE.
static void deny_write_execute(void) {
    deny(SYS_mmap, PROT_WRITE | PROT_EXEC);
    deny(SYS_mprotect, PROT_EXEC);
    deny(SYS_pkey_mprotect, PROT_EXEC);
}

// Code from before a `fork` runs on both sides of it, whatever new code either side makes.
static void run_across_fork(void) {
    void *page = mmap(NULL, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    EXPECT(mprotect(page, 1, PROT_READ | PROT_EXEC), -1);
    open_device(CL_DEVICE_TYPE_CPU);
    cl_mem total = make_buffer(4);
    cl_kernel old = kernel_on(total, "kernel void k(global int *a) { a[0] += 7; }");
    MUST(launch(queue, old, 1, NULL, NULL));
    EXPECT(read_word(queue, total, 0), 7);

    int status = 0;
    pid_t child = fork();
    if (child) wait(&status);
    EXPECT(status, 0);
    const char *source = child ? "kernel void k(global int *a) { a[0] *= 2; }" : "kernel void k(global int *a) { a[0] *= 3; }";
    MUST(launch(queue, kernel_on(total, source), 1, NULL, NULL));
    MUST(launch(queue, old, 1, NULL, NULL));
    EXPECT(read_word(queue, total, 0), child ? 21 : 28);
    _exit(0);
}
