kernel void first(global int* x) { *x = 1; }
