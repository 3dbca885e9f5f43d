// A stream in chunks on three queues, so that copies and the kernel overlap. It needs no events:  stream [CHUNK]
#include <clwrap/clwrap.hpp>
#include <cstdio>
#include <numeric>
#include <vector>

#include "command_line.hpp"

int main(int argc, char** argv) try {
    const std::size_t chunk = number_argument(argc, argv, 1, 1 << 20, 1 << 26), chunks = 16;
    const clwrap::Context context;
    const clwrap::Kernel square =
        clwrap::Program(context, "kernel void square(global uint* x) { x += get_global_id(0); *x *= *x; }").kernel();
    // Only pinned memory lets a GPU's transfers overlap at the speed of its bus.
    clwrap::PinnedVector<cl_uint> data(context, chunk * chunks);
    std::iota(data.begin(), data.end(), 0U);

    const clwrap::Queue up = context.make_queue(), work = context.make_queue(), down = context.make_queue();
    const clwrap::Buffer<cl_uint> buffers[] = {{context, chunk}, {context, chunk}, {context, chunk}};
    std::vector<clwrap::Transfer> transfers;
    for (std::size_t i = 0; i < chunks; ++i) {
        const clwrap::span part(&data[i * chunk], chunk);
        transfers.push_back(buffers[i % 3].write_async(part, clwrap::on(up)));
        square(clwrap::Launch(chunk).on(work), buffers[i % 3]);
        transfers.push_back(buffers[i % 3].read_async(part, clwrap::on(down)));
    }
    context.finish();

    std::size_t wrong = 0;
    for (cl_uint i = 0; i < data.size(); ++i) wrong += data[i] != i * i ? 1U : 0U;
    std::printf("%zu of %zu squares are wrong\n", wrong, data.size());
    return wrong == 0 ? 0 : 1;
} catch (const std::exception& error) {
    std::fprintf(stderr, "stream: %s\n", error.what());
    return 1;
}
