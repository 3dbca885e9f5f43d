#include <chrono>
#include <mutex>
#include <thread>

#include "support/support.hpp"

TEST_CASE("an InlineMutex admits one thread at a time, and wakes every sleeper") {
    constexpr int thread_count = 4, rounds = 5000;
    detail::InlineMutex mutex;
    int total = 0;
    std::vector<std::thread> threads(thread_count);
    for (std::thread& thread : threads) {
        thread = std::thread([&] {
            for (int round = 0; round < rounds; ++round) {
                const std::lock_guard<detail::InlineMutex> lock(mutex);
                const int seen = total;
                // Long enough for the others to go to sleep, or to lose this update if they got in.
                if (round % 100 == 0) std::this_thread::sleep_for(std::chrono::microseconds(200));
                total = seen + 1;
            }
        });
    }
    for (std::thread& thread : threads) thread.join();
    CHECK(total == thread_count * rounds);
}
