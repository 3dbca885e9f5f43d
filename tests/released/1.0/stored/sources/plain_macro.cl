#define HEADER "once.h"
#define OTHER <system/system.h>
#include HEADER
#include OTHER
kernel void scale(global int* data, int factor) {}
