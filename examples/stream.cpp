// A stream in chunks on two queues, so that one copies from pinned memory while the other computes:  stream [CHUNK]
#include <clwrap/clwrap.hpp>
#include <numeric>

#include "command_line.hpp"

int main(int argc, char** argv) try {
    const std::size_t chunk = number_argument(argc, argv, 1, 1 << 20, 1 << 26), chunks = 16;
    const clwrap::Context context;
    const clwrap::Program program(context, "kernel void square(global uint* x) { x += get_global_id(0); *x *= *x; }");
    clwrap::PinnedVector<cl_uint> data(context, chunk * chunks);
    std::iota(data.begin(), data.end(), 0U);

    const clwrap::Queue queues[] = {context.make_queue(), context.make_queue()};
    const clwrap::Buffer<cl_uint> buffers[] = {{context, chunk}, {context, chunk}};
    std::vector<clwrap::Transfer> transfers;
    for (std::size_t i = 0; i < chunks; ++i) {
        const clwrap::span part(&data[i * chunk], chunk);
        transfers.push_back(buffers[i % 2].write_async(part, clwrap::on(queues[i % 2])));
        program.kernel()(clwrap::Launch(chunk).on(queues[i % 2]), buffers[i % 2]);
        transfers.push_back(buffers[i % 2].read_async(part, clwrap::on(queues[i % 2])));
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
