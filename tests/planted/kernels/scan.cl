// A prefix sum, with functions that a macro makes for each type.
//! launch 64 in 32
//! input items int 64; output sums int 64
#include "common.h"
#define SIZE 32
#define MAKE_COMBINE(T) \
    T JOIN(combine_, T)(T earlier, T later) { return earlier + later; }
MAKE_COMBINE(int)
MAKE_COMBINE(float)
#define ITEM int

GROUP_OF(SIZE, 1) kernel void run(INPUT(ITEM) items, OUTPUT(ITEM) sums) {
    local ITEM stage[SIZE];
    const int me = get_local_id(0);
    ITEM own = items[get_global_id(0)];  // @reads items
    for (int reach = 1; reach < SIZE; reach *= 2) {
        stage[me] = own;  // @local stage @fills stage
        barrier(CLK_LOCAL_MEM_FENCE);  // @barrier
        own = JOIN(combine_, ITEM)(me >= reach ? stage[me - reach] : 0, own);  // @local stage
        barrier(CLK_LOCAL_MEM_FENCE);  // @barrier
    }
    sums[get_global_id(0)] = own;  // @writes sums
}
