// What staging pins, and what it does when it can pin nothing.
#include "fixture.hpp"

TEST_CASE_METHOD(OnTestDriver, "staging pins a bounded amount, and transfers go on when the driver gives no more") {
    const ScopedVariable force("CLWRAP_STAGING", "force");
    std::string warnings;
    const Context context(ContextOptions().log([&](const std::string& text) { warnings += text; }));
    const Buffer<int> buffer(context, 100000);
    const long objects_before = driver.live_objects;
    // The rounds from which no memory is given, and the context's own queue and the ring by the end.
    const auto [first_refusal, objects] = GENERATE(std::pair{0, 1}, std::pair{1, 2}, std::pair{-1, 2});
    for (int round = 0; round < 24; ++round) {
        if (round == first_refusal) driver.failing_function = "clCreateBuffer";
        buffer.write(counting(buffer.size(), round));
        REQUIRE((buffer.to_vector() == counting(buffer.size(), round)));
    }
    CHECK(driver.live_objects - objects_before == objects);
    CHECK((warnings.find("not staged") != std::string::npos) == (first_refusal == 0));
}
