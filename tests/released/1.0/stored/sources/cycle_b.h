#pragma once
#include "cycle_a.h"
int b(void) { return 2; }
