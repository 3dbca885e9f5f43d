// Before.
#include "deep/inner.h"
#define OUTER INNER
