#define QUOTE(name) #name
#ifdef ABSENT
#include QUOTE(once.h)
#endif
kernel void scale(global int* data, int factor) {}
