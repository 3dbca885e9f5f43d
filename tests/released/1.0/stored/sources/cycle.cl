#ifdef ABSENT
#pragma push_macro("N")
#pragma pop_macro("N")
#include "cycle_a.h"
#endif
kernel void scale(global int* data, int factor) {}
