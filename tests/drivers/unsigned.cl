// Made into SPIR-V, whose integers have no sign. A driver may also forget the type of a pointer that is not used.
kernel void seed(global uint* out, uint seed, uchar level) { out[get_global_id(0)] = seed + level; }
kernel void unused(global float* out, global const float* not_used) { out[get_global_id(0)] = 1; }
kernel void bits(global float* out, uint b) { out[get_global_id(0)] = as_float(b); }
