// What the manual shows of clwrap.hpp, from a program that says `using namespace clwrap`.
// It writes files to the working directory. With an argument, it does one thing for environment.sh.
#include <clwrap/clwrap.hpp>

#include "devices.hpp"
#include "images.hpp"
#include "launches.hpp"
#include "memory.hpp"
#include "programs.hpp"
#include "runtime.hpp"

#if !defined(CLWRAP_VERSION) || CLWRAP_VERSION < 10000
#error "CLWRAP_VERSION is wrong"
#endif

static int under_environment(std::string_view task) {
    if (task == "device") {
        const Result<Device> device = Selector().try_pick();
        if (device) std::puts(device->name().c_str());
        return device ? 0 : 3;
    }
    if (task == "rank") {
        const std::vector<Device> all = Selector().all();
        const Device mine = Selector().by_local_rank().pick();
        for (std::size_t i = 0; i < all.size(); ++i) {
            if (all[i] == mine) std::printf("%zu %zu\n", i, all.size());
        }
        return 0;
    }
    const Context context;
    if (task == "overrun") return reports_overrun(context) ? 0 : 1;
    Ints x{2};
    Program(context, scale_code, task == "cache" ? BuildOptions().cache() : BuildOptions()).kernel()(1, inout(x), 3);
    return x[0] == 6 ? 0 : 1;
}

int main(int argc, char** argv) {
    if (argc > 1) return under_environment(argv[1]);
    errors();
    spans();

    const Context context;
    for (const auto test : {device_facts, sub_devices, selectors, shares}) test(context.device());
    for (const auto test : {contexts, queues, events, making_buffers, buffer_commands, blocks, pools, pinned_memory,
                            shared_memory, sources, build_errors, programs, linking, spirv})
        test(context);
    if (available(context.device().supports_images(), "images")) {
        for (const auto test : {image_shapes, making_images, image_commands, samplers}) test(context);
    }
    const Program program(context, kernels_code);
    for (const auto test : {arguments, launches, kernel_facts}) test(program);
    logs();
    profiles();
    CHECK(reports_overrun(Context(ContextOptions().guard_zones())));
    return failures == 0 ? 0 : 1;
}
