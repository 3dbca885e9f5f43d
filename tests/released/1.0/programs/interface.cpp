// Everything in clwrap.hpp, from a program that includes no other library header and says `using namespace clwrap`.
// It writes files to the working directory. With an argument, it does one thing for environment.sh.
#include <clwrap/clwrap.hpp>

#include "devices.hpp"
#include "images.hpp"
#include "launches.hpp"
#include "memory.hpp"
#include "programs.hpp"
#include "runtime.hpp"

#if !defined(CLWRAP_VERSION) || CLWRAP_VERSION < 10000 || CL_TARGET_OPENCL_VERSION != 300
#error "the macros have changed"
#endif

// The names of tune.hpp are free in a program that does not include it.
struct Candidate {
    int votes;
};
struct Trial {
    Candidate winner;
};
struct Tuned {
    Trial trial;
};
struct Tuner {
    Tuned result;
};

/// One use of each standard header that clwrap.hpp brings in.
static void standard_headers() {
    std::vector<std::int32_t> values(4);
    std::iota(std::begin(values), std::end(values), 1);
    std::mutex mutex;
    std::atomic<std::size_t> sum{0};
    const std::function<void()> add = [&] {
        const std::lock_guard<std::mutex> lock(mutex);
        sum += static_cast<std::size_t>(std::accumulate(values.rbegin(), values.rend(), 0));
    };
    std::thread(add).join();
    char text[8], copy[8];
    std::snprintf(text, sizeof text, "%d", static_cast<int>(std::sqrt(16.0)));
    std::memcpy(copy, text, std::strlen(text) + 1);
    std::optional<std::string> word = copy;
    CHECK(sum == 10 && std::strtol(copy, nullptr, 10) == 4 && std::string_view(*std::exchange(word, {})) == "4");
    CHECK(std::chrono::seconds(1) == std::chrono::milliseconds(1000) && printed(12) == "12");
    CHECK(std::filesystem::path("a/b.cl").extension() == ".cl" && std::to_integer<int>(std::byte{3}) == 3);
    CHECK(std::make_exception_ptr(std::out_of_range("mine")) != nullptr);
    CHECK(Tuner{Tuned{Trial{Candidate{3}}}}.result.trial.winner.votes == 3);
}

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
    standard_headers();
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
