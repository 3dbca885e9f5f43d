// c = a * b for row-major n x n matrices. A work-group computes a TILE x TILE block, and a work-item ROWS cells of it.
#if TILE % ROWS != 0
#error ROWS must divide TILE
#endif
#define STRIDE (TILE / ROWS)

kernel __attribute__((reqd_work_group_size(TILE, STRIDE, 1)))
void matmul(int n, global const float* a, global const float* b, global float* c) {
    local float tile_a[TILE][TILE], tile_b[TILE][TILE];
    int x = get_local_id(0), y = get_local_id(1), column = get_global_id(0), top = get_group_id(1) * TILE;
    float sums[ROWS] = {0};
    for (int first = 0; first < n; first += TILE) {
        for (int r = y; r < TILE; r += STRIDE) {
            tile_a[r][x] = top + r < n && first + x < n ? a[(top + r) * n + first + x] : 0;
            tile_b[r][x] = first + r < n && column < n ? b[(first + r) * n + column] : 0;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; ++k)
            for (int r = 0; r < ROWS; ++r) sums[r] += tile_a[y + r * STRIDE][k] * tile_b[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int r = 0; r < ROWS; ++r)
        if (top + y + r * STRIDE < n && column < n) c[(top + y + r * STRIDE) * n + column] = sums[r];
}
