// What a kernel says about its sub-groups is what its work-items see.
#include "host.h"
#include <CL/cl_ext.h>

static size_t ask(cl_kernel kernel, cl_kernel_sub_group_info name, size_t count, const size_t *input) {
    size_t answer = 99;
    MUST(clGetKernelSubGroupInfo(kernel, NULL, name, count * sizeof *input, input, sizeof answer, &answer, NULL));
    return answer;
}

int main(void) {
    open_device(CL_DEVICE_TYPE_CPU);
    cl_mem seen = make_buffer(8);
    const char *sources[] = {
        "kernel void k(global int *r) { r[0] = get_max_sub_group_size(), r[1] = get_num_sub_groups(); }",
        "__attribute__((intel_reqd_sub_group_size(8))) "
        "kernel void k(global int *r) { r[0] = get_max_sub_group_size(), r[1] = get_num_sub_groups(); }",
    };
    for (int asks = 0; asks < 2; asks++) {
        cl_kernel kernel = kernel_on(seen, sources[asks]);
        size_t local[2] = {11, 3}, three = 3, too_many = 5000, shape[2];
        MUST(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, local, local, 0, NULL, NULL));
        size_t lanes = read_word(queue, seen, 0);
        EXPECT(ask(kernel, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, 2, local), lanes);
        EXPECT(ask(kernel, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, 2, local), read_word(queue, seen, 1));
        EXPECT(ask(kernel, CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL, 0, NULL), 8 * asks);
        EXPECT(ask(kernel, CL_KERNEL_MAX_NUM_SUB_GROUPS, 0, NULL), 4096 / lanes);
        EXPECT(ask(kernel, CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, 1, &too_many), 0);
        MUST(clGetKernelSubGroupInfo(kernel, device, CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, sizeof three, &three, sizeof shape, shape, NULL));
        EXPECT(shape[0] == 3 * lanes && shape[1] == 1, 1);
        EXPECT(clGetKernelSubGroupInfo(kernel, device, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, 0, NULL, 8, shape, NULL), CL_INVALID_VALUE);
    }
}
