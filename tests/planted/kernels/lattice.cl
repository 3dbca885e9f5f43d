// A step of a lattice fluid, with its constants as macros and its directions in a private table.
//! launch 256 in 64
//! input from float 1280; input walls uchar 256; output to float 1280
#include "common.h"
#define SIDE 16u
#define CELLS (SIDE * SIDE)
#define DIRECTIONS 5u
#define IS_WALL 0x80

uint slot(const uint cell, const uint direction) { return direction * CELLS + cell; }
float weight(const uint direction) {
    const float weights[DIRECTIONS] = {0.4f, 0.15f, 0.15f, 0.15f, 0.15f};
    return weights[direction];
}
void find_neighbours(const uint cell, uint* around) {
    const uint x = cell % SIDE, row = cell - x;
    around[0] = cell;
    around[1] = row + (x + 1) % SIDE;
    around[2] = row + (x + SIDE - 1) % SIDE;
    around[3] = (cell + SIDE) % CELLS;
    around[4] = (cell + CELLS - SIDE) % CELLS;
}
void gather(const global float* from, const uint* around, float* f) {
    for (uint d = 0; d < DIRECTIONS; d++) f[d] = from[slot(around[d], d)];  // @reads from
}

kernel void run(const global float* from, const global uchar* walls, global float* to
#ifdef WITH_HEAT
                , global float* heat
#endif
) {
    const uint cell = get_global_id(0);
    if (cell >= CELLS) return;
    uint around[DIRECTIONS];
    float f[DIRECTIONS], density = 0;
    find_neighbours(cell, around);
    gather(from, around, f);
    for (uint d = 0; d < DIRECTIONS; d++)
        density += f[d];  // @private f
    const float rate = walls[cell] & (IS_WALL | 1) ? 0.0f : 0.6f;  // @reads walls
    for (uint d = 0; d < DIRECTIONS; d++)
        to[slot(cell, d)] = fma(rate, weight(d) * density - f[d], f[d]);  // @writes to
}
