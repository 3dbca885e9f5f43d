// A product with blocks of small integers, whose scales are halves where the device has those.
//! launch 16
//! input blocks uchar 160; input vector float4 2; output products float 16
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
typedef half Scale;
#define SCALE_OF(block) (float)(block)->scale
#else
typedef ushort Scale;
#define SCALE_OF(block) vload_half(0, (global const half*)&(block)->scale)
#endif
typedef struct {
    Scale scale;
    uchar weights[8];
} Block;

inline float4 unpack(global const Block* block, int part) {
    return (convert_float4(vload4(part, block->weights)) - 8.0f) * SCALE_OF(block);  // @reads blocks
}

kernel void run(global const void* blocks, global const float4* vector, global float* products) {
    global const Block* own = (global const Block*)blocks + get_global_id(0);
    float4 cached[2];
    for (int part = 0; part < 2; ++part)
        cached[part] = vector[part];  // @reads vector @private cached
    float sum = 0;
    for (int part = 0; part < 2; ++part) sum += dot(unpack(own, part), cached[part]);
    products[get_global_id(0)] = sum;  // @writes products
}
