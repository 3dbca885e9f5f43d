// A comment first.
#pragma once
#include "once.h"
int more(void) { return 2; }
