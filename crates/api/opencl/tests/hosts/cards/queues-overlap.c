// While a kernel runs, the host gives the card more, and other queues go on. A wait list becomes a wait on the card.
// Callbacks, and the CPU, learn of the end with nobody asking.
#include "cards.h"

static volatile int has_called_back;

static void CL_CALLBACK on_end(cl_event event, cl_int status, void *unused) { has_called_back = status == CL_COMPLETE; }

int main(void) {
    open_cards();
    cl_command_queue second = make_queue(0), third = make_queue(0);
    cl_mem shared = make_buffer(4), apart = make_buffer(4);
    cl_event before, slow, follower, on_cpu;
    stand_in.holds_slow = 1;
    MUST(run(gpu, "next", shared, 1, NULL, &before));
    MUST(run(gpu, "slow", shared, 1, NULL, &slow));
    MUST(run(second, "next", shared, 1, &slow, &follower));
    MUST(run(cpu, "next", shared, 1, &follower, &on_cpu));
    MUST(clSetEventCallback(on_cpu, CL_COMPLETE, on_end, NULL));
    AWAIT(stand_in.launches == 3);
    EXPECT(stand_in.card_waits, 1);

    MUST(clWaitForEvents(1, &before));
    MUST(run(third, "seven", apart, 1, NULL, NULL));
    EXPECT(read_word(third, apart, 0), 7);
    EXPECT(status_of(slow), CL_SUBMITTED);
    EXPECT(status_of(follower), CL_SUBMITTED);

    stand_in.holds_slow = 0;
    AWAIT(has_called_back);
    EXPECT(read_word(third, shared, 0), 40);
}
