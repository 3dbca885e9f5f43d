// A sparse matrix times a vector, where one buffer holds indices into another.
//! launch 32
//! input columns int 96; input entries float 96; input dense float 8; output result float 32; number 32
#include "common.h"
#define PER_ROW 3
#define FOR_EACH_ENTRY(k, row) for (int k = (row) * PER_ROW; k < ((row) + 1) * PER_ROW; ++k)

__device__ real scaled(real entry, real factor) { return entry * factor; }

__global__ void run(INPUT(int) columns, INPUT(real) entries, INPUT(real) dense, OUTPUT(real) result, int rows) {
    const int row = get_global_id(0);
    if (row >= rows) return;
    real sum = 0;
    FOR_EACH_ENTRY(k, row) {
        const int column = columns[k];  // @reads columns
        const real factor = dense[column];  // @reads dense
        sum += scaled(entries[k], factor);  // @reads entries
    }
    result[row] = sum;  // @writes result
}
