#include "crlf.h"
#define LONG 1 + \
    2
kernel void scale(global int* data, int factor) {}
