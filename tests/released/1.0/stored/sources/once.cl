#include "once.h"
#include "./once.h"
#ifdef ABSENT
#include "once_more.h"
#endif
#include "once_more.h"
kernel void scale(global int* data, int factor) {}
