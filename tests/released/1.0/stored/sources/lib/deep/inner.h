#include "../leaf.h"
#define INNER LEAF
