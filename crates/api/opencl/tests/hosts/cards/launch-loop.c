// Another thread issues the launches of a quick loop. They keep their order among copies, waits and reads; a fork leaves
// them alone; and if one is refused, the program is told.
#include "cards.h"

int main(void) {
    setenv("ABREAST_THREADS", "4", 1);
    open_cards();
    cl_command_queue other = make_queue(0);
    cl_mem a = make_buffer(4), b = make_buffer(4);
    cl_kernel next = clCreateKernel(program, "next", NULL), blend = clCreateKernel(program, "blend", NULL);
    MUST(clSetKernelArg(next, 0, sizeof a, &a));
    MUST(clSetKernelArg(blend, 0, sizeof a, &a));
    MUST(clSetKernelArg(blend, 1, sizeof b, &b));

    cl_uint in_a = 0, in_b = 0;
    for (int round = 0; round < 40 || stand_in.submitted < 500; round++) {
        for (int count = rand() % 600; count > 0; count--) {
            int blends = rand() % 2;
            MUST(launch(gpu, blends ? blend : next, 1, NULL, NULL));
            *(blends ? &in_b : &in_a) = blends ? in_a + 5 * in_b : 3 * in_a + 1;
        }
        if (round % 8 == 3) {
            if (fork() == 0) _exit(clFinish(gpu) == CL_SUCCESS && launch(gpu, next, 1, NULL, NULL) == CL_SUCCESS &&
                                   clFinish(gpu) == CL_SUCCESS);
            int status;
            wait(&status);
            EXPECT(status, 0);
        }
        cl_event event;
        if (round % 3 == 0) {
            MUST(clEnqueueCopyBuffer(gpu, b, a, 0, 0, 4, 0, NULL, NULL));
            in_a = in_b;
        } else if (round % 3 == 1) {
            MUST(launch(gpu, next, 1, NULL, &event));
            MUST(launch(other, next, 1, &event, NULL));
            in_a = 3 * (3 * in_a + 1) + 1;
            EXPECT((cl_uint)read_word(other, a, 0), in_a);
        } else {
            EXPECT((cl_uint)read_word(gpu, b, 0), in_b);
        }
    }

    MUST(clFinish(gpu));
    stand_in.refuses_submitter = 1;
    for (int submitted = stand_in.submitted; stand_in.submitted == submitted;) MUST(launch(gpu, next, 1, NULL, NULL));
    EXPECT(clFinish(gpu), CL_OUT_OF_RESOURCES);
    EXPECT_MESSAGE("could not start");
}
