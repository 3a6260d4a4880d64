// The size that a kernel gets when it asks for none.
// global: 14,3,2
// local: 7,3,2
// expect: 0 84
#define SIZE 16
#define ATTRIBUTE
#include "sub-group-functions.h"
