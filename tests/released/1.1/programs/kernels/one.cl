kernel void answer(global int* x) { *x = 1; }
