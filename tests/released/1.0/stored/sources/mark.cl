#include "mark.h"
#include "wide.inc"
kernel void scale(global int* data, int factor) {}
