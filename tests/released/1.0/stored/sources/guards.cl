#if defined(ABSENT)
#include "guarded.h"
#else
#include "guarded.h"
#endif
#include "guarded.h"
kernel void scale(global int* data, int factor) {}
