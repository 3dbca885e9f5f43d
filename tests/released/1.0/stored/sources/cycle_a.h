#pragma once
#include "cycle_b.h"
int a(void) { return 1; }
