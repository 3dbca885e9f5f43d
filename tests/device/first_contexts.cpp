// Several threads make the first OpenCL calls of the process at once. Each must get the same device.
#include <atomic>
#include <clwrap/clwrap.hpp>
#include <cstdio>
#include <string>
#include <thread>
#include <vector>

int main() {
    constexpr std::size_t count = 8;
    std::atomic<std::size_t> ready{0};
    std::vector<std::string> names(count);
    std::vector<std::thread> threads;
    threads.reserve(count);
    for (std::string& name : names) {
        threads.emplace_back([&ready, &name] {
            ++ready;
            while (ready.load() != count) std::this_thread::yield();
            const clwrap::Context context;
            name = context.device().name();
        });
    }
    for (std::thread& thread : threads) thread.join();
    for (const std::string& name : names) {
        if (!name.empty() && name == names[0]) continue;
        std::printf("one thread got '%s', and another '%s'\n", names[0].c_str(), name.c_str());
        return 1;
    }
}
