// The heat example on several ranks, each with its own band of rows and device:  mpirun -n 4 heat_mpi [STEPS]
#include <mpi.h>

#include <clwrap/clwrap.hpp>

#include "command_line.hpp"
#include "heat_plate.hpp"
#include "kernels.hpp"

namespace {

// The inner rows are shared out. A rank also holds the row above and below its own: a halo, or the plate's edge.
std::size_t first_row(int rank, int ranks) {
    return 1 + (height - 2) * static_cast<std::size_t>(rank) / static_cast<std::size_t>(ranks);
}

void pass_row(const clwrap::Buffer<float>& band, std::size_t from_row, int to_rank, std::size_t to_row, int from_rank) {
    std::vector<float> row(width);
    band.read(row, from_row * width);
    MPI_Sendrecv_replace(row.data(), width, MPI_FLOAT, to_rank, 0, from_rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (from_rank != MPI_PROC_NULL) band.write(row, to_row * width);
}

bool simulate(int rank, int ranks, unsigned steps) {
    const std::size_t first = first_row(rank, ranks), rows = first_row(rank + 1, ranks) - first;
    if (rows == 0) throw std::runtime_error("there are more ranks than rows");
    const int above = rank > 0 ? rank - 1 : MPI_PROC_NULL, below = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;
    std::vector<float> plate = initial_plate();

    const clwrap::Context context(clwrap::Selector().by_local_rank());
    const clwrap::Kernel diffuse = clwrap::Program(context, kernels()).kernel();
    clwrap::Buffer<float> now(context, clwrap::span(&plate[(first - 1) * width], (rows + 2) * width)),
        next(context, now.size());
    for (unsigned step = 0; step < steps; ++step) {
        diffuse({width, rows + 2}, now, next, width, rows + 2);
        std::swap(now, next);
        pass_row(now, 1, above, rows + 1, below);
        pass_row(now, rows, below, 0, above);
    }

    now.read(clwrap::span(&plate[first * width], rows * width), width);
    for (int owner = 0; owner < ranks; ++owner) {
        const std::size_t start = first_row(owner, ranks) * width, end = first_row(owner + 1, ranks) * width;
        MPI_Bcast(&plate[start], static_cast<int>(end - start), MPI_FLOAT, owner, MPI_COMM_WORLD);
    }
    return rank != 0 || matches_host(plate, steps);
}

}  // namespace

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    int rank = 0, ranks = 1;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    bool correct = false;
    try {
        correct = simulate(rank, ranks, number_argument(argc, argv, 1, 1000, 1'000'000));
    } catch (const std::exception& error) {
        std::fprintf(stderr, "rank %d: %s\n", rank, error.what());
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    MPI_Finalize();
    return correct ? 0 : 1;
}
