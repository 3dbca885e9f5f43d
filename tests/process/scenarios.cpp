// Whole programs, for what only a process can show: its output, its files and its exit. check.sh runs them.
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <clwrap/clwrap.hpp>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>
#include <thread>
#include <vector>

namespace {

const char* const code =
    "typedef int number;\nkernel void add(number a, global number* y) { y[get_global_id(0)] += a; }";

bool adds(const clwrap::Context& context, const std::string& padding = "") {
    std::vector<int> y(64, 1);
    clwrap::Program(context, clwrap::Source::text(code + padding, "odd \"name\"\\.cl"))
        .kernel()(64, 2, clwrap::inout(y));
    return y == std::vector<int>(64, 3);
}

bool ends_by_exception() {
    const clwrap::Context first, second;
    const clwrap::Buffer<int> buffer(first, 16);
    buffer.fill(0, clwrap::on(first.make_queue()));
    if (adds(first) && adds(second)) buffer.slice(0, 17);
    return false;
}

// The log tells of the probe just before the entry is written, and from then on no file can grow past 2 MiB.
// The padding is part of the entry's key, and makes it larger than that.
bool writes_cache_under_limit(bool survives) {
    const auto limit_files = [&](const std::string& message) {
        const rlimit limit{1 << 21, 1 << 21};
        if (message.rfind("probed", 0) != 0) return;
        setrlimit(RLIMIT_FSIZE, &limit);
        std::signal(SIGXFSZ, survives ? SIG_IGN : SIG_DFL);
    };
    const clwrap::Context context(clwrap::ContextOptions().log(limit_files, clwrap::LogLevel::debug));
    return adds(context, std::string(1 << 22, ' '));
}

// The text is new each time, so that the driver is still compiling the launch when main returns.
bool leaves_work_to_statics(const std::string& unique) {
    static const clwrap::Context context;
    static const clwrap::Buffer<int> buffer(context, 1 << 20);
    static const clwrap::Kernel kernel =
        clwrap::Program(context, "kernel void f(global int* y) { y[get_global_id(0)] = " + unique + "; }").kernel();
    kernel(buffer.size(), buffer);
    return true;
}

// Buffers of many sizes come and go, each of them twice, so that each counts as a temporary. Together they are far more
// than the process may map.
bool runs_under_address_limit() {
    constexpr std::size_t mib = 1 << 20;
    const clwrap::Context context;
    const auto works_with = [&](std::size_t bytes) {
        const clwrap::Buffer<char> buffer(context, bytes);
        buffer.fill(7, 0, 1);
        return buffer.get(0) == 7;
    };
    std::size_t pages = 0;
    for (int round = 0; round < 2; ++round) {
        if (!works_with(40 * mib)) return false;
    }
    if (!(std::ifstream("/proc/self/statm") >> pages)) return false;
    const rlim_t most = pages * static_cast<std::size_t>(sysconf(_SC_PAGESIZE)) + 400 * mib;
    const rlimit limit{most, most};
    bool worked = !context.device().shares_host_memory() || setrlimit(RLIMIT_AS, &limit) == 0;
    for (std::size_t i = 0; i < 40; ++i) worked = worked && works_with((41 + i / 2) * mib);
    return worked &&
           (!context.device().shares_host_memory() || clwrap::BufferPool::of(context).statistics().idle_bytes == 0);
}

// Another thread is inside clwrap most of the time, and so often holds a lock at the moment of the fork.
bool forks_beside_a_busy_thread() {
    const clwrap::Context context;
    const clwrap::Buffer<int> buffer(context, 64, 0);
    const clwrap::Kernel add = clwrap::Program(context, code).kernel();
    for (int i = 0; i < 3; ++i) add(64, 1, buffer);
    context.finish();
    std::atomic<bool> is_done{false};
    std::thread busy([&] {
        while (!is_done) static_cast<void>(clwrap::Context::retain(context.native()).queue());
    });
    bool all_ended_well = true;
    for (int round = 0; round < 30 && all_ended_well; ++round) {
        const pid_t child = fork();
        if (child == 0) {
            alarm(60);
            try {
                add(64, 1, buffer);
            } catch (const clwrap::Error&) {
                std::exit(0);  // NOLINT(concurrency-mt-unsafe): that is the scenario
            }
            _exit(1);
        }
        int status = -1;
        all_ended_well = waitpid(child, &status, 0) == child && status == 0;
    }
    is_done = true;
    busy.join();
    return all_ended_well;
}

}  // namespace

int main(int argc, char** argv) {
    const std::vector<std::string> words(argv, argv + argc);
    try {
        if (words.at(1) == "list") return clwrap::devices().empty() && clwrap::platforms().empty() ? 3 : 0;
        if (words.at(1) == "statics") return leaves_work_to_statics(words.at(2)) ? 0 : 1;
        if (words.at(1) == "full-disk" || words.at(1) == "killed")
            return writes_cache_under_limit(words[1] != "killed") ? 0 : 1;
        if (words.at(1) == "exit") {
            const clwrap::Context context;
            std::exit(adds(context) ? 0 : 1);  // NOLINT(concurrency-mt-unsafe): that is the scenario
        }
        if (words.at(1) == "address-limit") return runs_under_address_limit() ? 0 : 1;
        if (words.at(1) == "fork") return forks_beside_a_busy_thread() ? 0 : 1;
        if (words.at(1) == "exception") return ends_by_exception() ? 0 : 1;
        return adds(clwrap::Context()) ? 0 : 1;
    } catch (const std::exception& error) {
        std::puts(error.what());
        return 2;
    }
}
