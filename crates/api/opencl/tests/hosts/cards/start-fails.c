// A driver that fails to start gives no card, and the reason. The CPU is still there.
#include "cards.h"

int main(void) {
    stand_in.start_error = 803;
    EXPECT(count_cards(), 0);
    EXPECT_MESSAGE("CUDA could not start: some error (error 803)");
    EXPECT(count_devices(CL_DEVICE_TYPE_ALL), 1);
}
