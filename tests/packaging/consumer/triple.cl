kernel void triple(global int* x) { *x *= 3; }
