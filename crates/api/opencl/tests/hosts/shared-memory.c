// Kernels follow pointers that the host stored in shared memory, and only into allocations that are alive.
#include "host.h"
#include <CL/cl_ext.h>

typedef struct Node { struct Node *next; int value; } Node;

static const char *WALK =
    "typedef struct Node { global struct Node *next; int value; } Node;"
    "kernel void k(global int *sum, global Node *n) { for (; n; n = n->next) *sum += n->value++; }";

#define EXTENSION(name) name##_fn name = (name##_fn)clGetExtensionFunctionAddressForPlatform(platform, #name)

static int walk(Node *first) {
    cl_mem sum = make_buffer(4);
    cl_kernel kernel = kernel_on(sum, WALK);
    MUST(clSetKernelArgSVMPointer(kernel, 1, first));
    MUST(launch(queue, kernel, 1, NULL, NULL));
    return read_word(queue, sum, 0);
}

int main(void) {
    open_device(CL_DEVICE_TYPE_CPU);
    EXTENSION(clSharedMemAllocINTEL);
    EXTENSION(clMemBlockingFreeINTEL);
    EXTENSION(clGetMemAllocInfoINTEL);
    Node *coarse = clSVMAlloc(context, CL_MEM_READ_WRITE, 2 * sizeof(Node), 0);
    Node *fine = clSVMAlloc(context, CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER, sizeof(Node), 0);
    Node *unified = clSharedMemAllocINTEL(context, device, NULL, sizeof(Node), 0, &err);
    MUST(err);
    MUST(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_WRITE, coarse, 2 * sizeof(Node), 0, NULL, NULL));
    coarse[1] = (Node){fine, 1}, *fine = (Node){unified, 20}, *unified = (Node){coarse, 300}, coarse[0] = (Node){NULL, 4000};
    MUST(clEnqueueSVMUnmap(queue, coarse, 0, NULL, NULL));
    EXPECT(walk(coarse + 1), 4321);
    EXPECT(fine->value + unified->value, 322);

    void *base = NULL;
    MUST(clGetMemAllocInfoINTEL(context, &unified->value, CL_MEM_ALLOC_BASE_PTR_INTEL, sizeof base, &base, NULL));
    EXPECT(base == unified, 1);

    int pattern = 7, copy[4] = {0};
    MUST(clEnqueueSVMMemFill(queue, coarse, &pattern, 4, 16, 0, NULL, NULL));
    MUST(clEnqueueSVMMemcpy(queue, CL_TRUE, copy, coarse, 16, 0, NULL, NULL));
    EXPECT(copy[0] + copy[3], 14);

    // A pointer to memory that was freed, or that was never shared, reaches nothing.
    static Node of_the_host = {NULL, 99};
    Node *strays[] = {unified, &of_the_host};
    MUST(clMemBlockingFreeINTEL(context, unified));
    for (int i = 0; i < 2; i++) {
        cl_mem seen = make_buffer(4);
        cl_kernel kernel = kernel_on(seen, "kernel void k(global int *seen, global ulong *p) { *seen = 5 + ((global int *)*p)[2]; }");
        fine->next = strays[i];
        MUST(clSetKernelArgSVMPointer(kernel, 1, fine));
        MUST(launch(queue, kernel, 1, NULL, NULL));
        EXPECT(read_word(queue, seen, 0), 5);
    }
    clSVMFree(context, coarse);
    clSVMFree(context, fine);
}
