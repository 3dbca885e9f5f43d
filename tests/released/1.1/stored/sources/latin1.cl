// Größe
kernel void scale(global int* data, int factor) {}
