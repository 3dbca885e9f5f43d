#ifdef ABSENT
#pragma push_macro("N")
#pragma pop_macro("N")
#endif
#include "cycle_a.h"
kernel void scale(global int* data, int factor) {}
