// Asking only for CPUs does not start CUDA.
#include "cards.h"

int main(void) {
    EXPECT(count_devices(CL_DEVICE_TYPE_CPU), 1);
    EXPECT(count_devices(CL_DEVICE_TYPE_DEFAULT), 1);
    EXPECT(stand_in.starts, 0);
    EXPECT(count_devices(CL_DEVICE_TYPE_ALL), 2);
    EXPECT(stand_in.starts, 1);
    EXPECT(stand_in.open_contexts, 0);
}
