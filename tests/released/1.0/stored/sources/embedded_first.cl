#include "once.h"
#include <system.h>
#include "crlf.h"
