// A sum over each group, whose head depends on a conditional.
//! launch 64 in 32
//! input values float 128; output totals float 2; local partial 32; number 128
#include "common.h"

#if __OPENCL_C_VERSION__ >= 200
#define SYNC() work_group_barrier(CLK_LOCAL_MEM_FENCE)
kernel void run(global const real* values, global real* totals, local real* partial, uint count)
#else
#define SYNC() barrier(CLK_LOCAL_MEM_FENCE)
__kernel void run(__global const real* values, __global real* totals, __local real* partial, int count)
#endif
{
    const uint me = get_local_id(0);
    real own = 0;
    for (uint i = get_global_id(0); i < count; i += get_global_size(0))
        own += values[i];  // @reads values
    partial[me] = own;  // @local partial @fills partial
    for (uint step = get_local_size(0) / 2; step > 0; step >>= 1) {
        SYNC();  // @barrier
        if (me < step)
            partial[me] += partial[me + step];  // @local partial
    }
    if (me == 0)
        totals[get_group_id(0)] = partial[0];  // @writes totals
}
