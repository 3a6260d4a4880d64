// A struct goes to the card without a wait. A short kernel whose index never repeats gets code that suits
// any index, which spares each launch its analysis.
#include "cards.h"

enum { WORDS = 1 << 20 };

static void launch_at(cl_kernel kernel, int at) {
    MUST(clSetKernelArg(kernel, 1, sizeof at, &at));
    MUST(launch(gpu, kernel, 1, NULL, NULL));
    MUST(clFinish(gpu));
}

int main(void) {
    open_cards();
    cl_mem buffer = make_buffer(4 * WORDS);
    cl_kernel with_struct =
        kernel_on(buffer, "struct S { uint a, b; }; kernel void k(global uint *o, struct S s) { o[0] = s.b; }");
    for (cl_uint i = 0; i < 10; i++) {
        int waits = stand_in.host_waits;
        MUST(clSetKernelArg(with_struct, 1, 8, (cl_uint[]){0, i}));
        MUST(launch(gpu, with_struct, 1, NULL, NULL));
        AWAIT(stand_in.launches > i);
        // The first launch clears the buffer.
        EXPECT(i > 0 && stand_in.host_waits > waits, 0);
    }
    MUST(clFinish(gpu));

    stand_in.milliseconds = 0;
    int modules = stand_in.modules;
    cl_kernel indexed = kernel_on(buffer, "kernel void k(global uint *o, int at) { o[at] = 1; }");
    for (int at = 0; at < WORDS && stand_in.modules < modules + 2; at++) launch_at(indexed, at);
    EXPECT(stand_in.modules, modules + 2);
    launch_at(indexed, WORDS);
    EXPECT(stand_in.modules, modules + 2);
}
