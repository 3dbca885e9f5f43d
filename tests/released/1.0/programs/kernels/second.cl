kernel void second(global int* x) { *x = NEAR + FAR + HIDDEN; }
