#line 100 "generated.cl"
#include "once.h"
#line 7
#ifdef ABSENT
#line 50 "other.cl"
#endif
kernel void scale(global int* data, int factor) {}
