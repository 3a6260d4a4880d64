// A command's length comes from the card's clock, and a queue's commands do not overlap. Only a command whose event
// the program takes is timed.
#include "cards.h"

static cl_ulong time_of(cl_event event, cl_profiling_info name) {
    cl_ulong time;
    MUST(clGetEventProfilingInfo(event, name, sizeof time, &time, NULL));
    return time;
}

int main(void) {
    open_cards();
    cl_command_queue profiled = make_queue(CL_QUEUE_PROFILING_ENABLE);
    cl_mem buffer = make_buffer(4);
    cl_event events[3];
    for (int i = 0; i < 3; i++) MUST(run(profiled, "next", buffer, 1, NULL, &events[i]));
    MUST(clFinish(profiled));
    cl_ulong previous_end = 0;
    for (int i = 0; i < 3; i++) {
        cl_ulong start = time_of(events[i], CL_PROFILING_COMMAND_START),
                 end = time_of(events[i], CL_PROFILING_COMMAND_END);
        EXPECT(start >= time_of(events[i], CL_PROFILING_COMMAND_QUEUED) && start >= previous_end, 1);
        EXPECT(end > start && (end - start) % 1000000000 == 0, 1);
        previous_end = end;
    }

    int marks = stand_in.marks;
    for (int i = 0; i < 500; i++) MUST(run(profiled, "next", buffer, 1, NULL, NULL));
    MUST(clFinish(profiled));
    EXPECT(stand_in.marks - marks < 500, 1);
}
