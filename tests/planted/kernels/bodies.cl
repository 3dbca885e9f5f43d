// Forces between bodies, in a source that is shared with CUDA, with a struct and vectors of three.
//! launch 32 in 16
//! input bodies float4 32; output forces float4 32; number 32
#include "common.h"
#define BATCH 16
typedef struct {
    float3 force;
    int neighbours;
} Tally;

__device__ void attract(Tally* tally, float4 own, float4 other) {
    const float3 apart = other.xyz - own.xyz;
    const float inverse = rsqrt(dot(apart, apart) + 0.5f);  // @computes
    tally->force += apart * (other.w * inverse * inverse * inverse);
    tally->neighbours += 1;
}

__global__ void run(INPUT(float4) bodies, OUTPUT(float4) forces, int count) {
    __shared__ float4 batch[BATCH];
    const float4 own = bodies[get_global_id(0)];  // @reads bodies
    Tally tally = {(float3)(0), 0};
    for (int start = 0; start < count; start += BATCH) {
        batch[get_local_id(0)] = bodies[start + get_local_id(0)];  // @reads bodies @local batch @fills batch
        barrier(CLK_LOCAL_MEM_FENCE);  // @barrier
        for (int k = 0; k < BATCH; ++k)
            attract(&tally, own, batch[k]);  // @local batch
        barrier(CLK_LOCAL_MEM_FENCE);  // @barrier
    }
    forces[get_global_id(0)] = (float4)(tally.force, tally.neighbours);  // @writes forces
}
