// Data that passes a sub-group's barrier is no race.
// options: --check
// global: 14,3,2
// local: 7,3,2
// expect: 0 84
#define SIZE 4
#define ATTRIBUTE __attribute__((intel_reqd_sub_group_size(SIZE)))
#include "sub-group-functions.h"
