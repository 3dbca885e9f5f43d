// Made into SPIR-V, whose integers have no sign.
kernel void seed(global uint* out, uint seed, uchar level) { out[get_global_id(0)] = seed + level; }
// What a compiler with opaque pointers makes of a `global const float*` that is not used.
kernel void unused(global float* out, global const char* not_used) { out[get_global_id(0)] = 1; }
kernel void bits(global float* out, uint b) { out[get_global_id(0)] = as_float(b); }
