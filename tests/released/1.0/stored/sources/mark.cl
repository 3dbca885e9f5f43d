#include "mark.h"
#include "wide.h"
kernel void scale(global int* data, int factor) {}
