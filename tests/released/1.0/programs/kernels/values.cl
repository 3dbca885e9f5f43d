#include "near.h"
#include <far.h>
#define QUOTE(name) #name
#include QUOTE(hidden.h)
