// Counts Collatz steps on all devices of a platform, each with a share that suits its measured speed.
#include <clwrap/clwrap.hpp>
#include <iostream>

namespace {

const char* const code = R"(
    kernel void collatz(ulong first, global uint* steps) {
        uint count = 0;
        for (ulong n = first + get_global_id(0); n != 1; n = n % 2 ? 3 * n + 1 : n / 2) ++count;
        steps[get_global_id(0)] = count;
    })";

cl_uint steps_on_host(cl_ulong n) {
    cl_uint count = 0;
    for (; n != 1; n = n % 2 != 0 ? 3 * n + 1 : n / 2) ++count;
    return count;
}

}  // namespace

int main() try {
    const clwrap::Context context(clwrap::Platform::of(clwrap::Selector().pick()).devices());
    const clwrap::Kernel collatz = clwrap::Program(context, code).kernel();
    std::vector<cl_uint> steps(200'003), sample(8192);
    const std::vector<double> weights = clwrap::measure_weights(context.devices(), [&](const clwrap::Device& device) {
        collatz(clwrap::Launch(sample.size()).on(context.queue(device)), 1, clwrap::out(sample));
    });

    std::vector<clwrap::Transfer> results;
    for (const clwrap::Share& share : clwrap::partition(steps.size(), context.devices(), weights)) {
        const clwrap::Queue queue = context.queue(share.device);
        const clwrap::Buffer<cl_uint> part(context, share.count);
        collatz(clwrap::Launch(share.count).on(queue), 1 + share.offset, part);
        results.push_back(part.read_async(clwrap::span(steps.data() + share.offset, share.count), clwrap::on(queue)));
        std::cout << share.count << " numbers on " << share.device << std::endl;
    }
    for (const clwrap::Transfer& result : results) result.wait();

    std::size_t wrong = 0;
    for (std::size_t i = 0; i < steps.size(); ++i) wrong += steps[i] != steps_on_host(i + 1) ? 1U : 0U;
    std::cout << wrong << " counts on " << results.size() << " devices differ from the host's\n";
    return wrong == 0 ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
