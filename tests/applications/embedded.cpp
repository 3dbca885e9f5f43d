// An application as built for a small system: without exceptions, and with its loader linked statically. It runs on the
// test driver, also as a 32-bit program. `embedded SCENARIO` runs one scenario in the working directory.
#include <sys/resource.h>

#include <clwrap/tune.hpp>
#include <csignal>
#include <map>

#include "test_driver/vendors.hpp"

using namespace clwrap;
using test_driver::control;
using test_driver::scale_code;

namespace {

bool has_shared_memory() {
    test_driver::offer_shared_memory();
    const Context context;
    if (!supports_svm(context.device())) return false;
    SvmVector<int> values(context, {21});
    Program(context, scale_code).kernel()(1, values, 2);
    return values[0] == 42;
}

bool image_failures_are_returned() {
    const Context context;
    const ImageFormat format = ImageFormat::of<int>();
    if (Image<cl_int2>::try_create(context, 4, format) || Image<int>::try_create(context, 1000)) return false;
    // Whichever call of the driver's fails.
    for (long call = 1;; ++call) {
        control().calls = 0;
        control().failing_call = call;
        const Result<Image<int>> image = Image<int>::try_create(context, 4);
        control().failing_call = 0;
        if (control().calls < call) return call > 1 && image;
    }
}

bool long_tuning_times_are_remembered() {
    control().nanoseconds_per_command = 5'000'000'000;
    const Context context;
    const auto tune = [&] {
        return Tuner(context, scale_code, "scale")
            .define("N", {1, 2})
            .remember("tuning")
            .run(4, Buffer<int>(context, {1, 2, 3, 4}), 1);
    };
    const Tuned measured = tune(), remembered = tune();
    return measured.time >= std::chrono::seconds(5) && remembered.trials.empty() && remembered.time == measured.time;
}

bool a_log_may_use_its_context_when_the_timeline_fails() {
    const Context* logging = nullptr;
    std::size_t rows_seen = 0;
    const auto sink = [&](const std::string& message) {
        if (logging != nullptr && message.find("timeline") != std::string::npos)
            rows_seen = logging->profile().rows.size();
    };
    const Context context(ContextOptions().trace("trace.json").log(sink, LogLevel::warning));
    logging = &context;
    // From here on no file can grow, as on a full disk.
    const rlimit limit{1, 1};
    std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &limit);
    Buffer<int>(context, 4).fill(0);
    const bool profiled = context.profile().rows.size() == 1;
    logging = nullptr;
    return profiled && rows_seen == 1;
}

}  // namespace

int main(int argc, char** argv) {
    const std::map<std::string, bool (*)()> scenarios{{"shared-memory", has_shared_memory},
                                                      {"image", image_failures_are_returned},
                                                      {"tuning", long_tuning_times_are_remembered},
                                                      {"log", a_log_may_use_its_context_when_the_timeline_fails}};
    return argc == 2 && scenarios.at(argv[1])() ? 0 : 1;
}
