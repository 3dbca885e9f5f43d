// A tiled matrix product, shaped by a tuner's parameters.
//! launch 16 8 in 8 4
//! input a float 256; input b float 256; output c float 256; number 16
#include "common.h"
#define TILE 8
#define PER_ITEM 2
#if USE_MAD
#define ACCUMULATE(sum, p, q) sum = mad(p, q, sum)
#else
#define ACCUMULATE(sum, p, q) sum += (p) * (q)
#endif

kernel GROUP_OF(TILE, TILE / PER_ITEM)
void run(INPUT(real) a, INPUT(real) b,
#ifdef WITH_BIAS
         INPUT(real) bias,
#endif
         OUTPUT(real) c, const int size) {
    local real left[TILE][TILE + 1];
    local real right[TILE][TILE];
    const int x = get_local_id(0), y = get_local_id(1) * PER_ITEM;
    const int column = get_group_id(0) * TILE + x, row = get_group_id(1) * TILE + y;
    real sums[PER_ITEM] = {0};
    for (int start = 0; start < size; start += TILE) {
#pragma unroll
        for (int w = 0; w < PER_ITEM; ++w) {
            left[y + w][x] = a[(row + w) * size + start + x];  // @reads a @local left @fills left
            right[y + w][x] = b[(start + y + w) * size + column];  // @reads b @local right
        }
        barrier(CLK_LOCAL_MEM_FENCE);  // @barrier
        for (int k = 0; k < TILE; ++k) {
            for (int w = 0; w < PER_ITEM; ++w)
                ACCUMULATE(sums[w], left[y + w][k], right[k][x]);  // @private sums @local right
        }
        barrier(CLK_LOCAL_MEM_FENCE);  // @barrier
    }
    for (int w = 0; w < PER_ITEM; ++w)
        c[(row + w) * size + column] = sums[w];  // @writes c
}
