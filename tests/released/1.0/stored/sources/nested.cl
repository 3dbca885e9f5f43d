#include "lib/outer.h"
#include <system.h>
kernel void scale(global int* data, int factor) {}
