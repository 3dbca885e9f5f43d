#define HEADER "once.h"
#include HEADER
#if __has_include("guarded.h")
#include "guarded.h"
#endif
kernel void scale(global int* data, int factor) {}
