// What the checker does where a real driver cannot be made to fail.
#include "checker/checked.hpp"
#include "fixture.hpp"

TEST_CASE_METHOD(OnTestDriver,
                 "by default, a call that fails after a crash names the kernels since the last good wait") {
    driver.works_only_when_awaited = true;
    const Context context;
    const Kernel scale = kernel_from(scale_code, {}, context);
    const Buffer<int> data(context, counting(4));
    const auto failing_read = [&] {
        driver.failing_function = "transfer";
        driver.failure = CL_OUT_OF_RESOURCES;
        std::string message = MESSAGE_OF(Error, data.to_vector());
        driver.failing_function.clear();
        return message;
    };
    scale(4, data, 2);
    const std::string message = failing_read();
    CHECK_NAMES(message, "'scale'", "CLWRAP_CHECK=all");
    check_against_debugging_page("A crashed device", message);
    context.finish();
    CHECK_FALSE(holds(failing_read(), "scale"));
}

TEST_CASE_METHOD(OnTestDriver, "without memory for a rehearsal, a launch runs once and says so once") {
    driver.allocates_at_first_use = GENERATE(false, true);
    driver.memory_limit = 60000;
    CheckedContext checked;
    const Kernel scale = kernel_from(scale_code, {}, checked.context);
    const Buffer<int> data(checked.context, 10000, 1);
    scale(10000, data, 2);
    scale(10000, data, 3);
    CHECK(data.to_vector() == std::vector<int>(10000, 6));
    CHECK(driver.launches == 2);
    const std::vector<std::string> warnings = checked.take();
    REQUIRE(warnings.size() == 1);
    CHECK_NAMES(warnings[0], "scale(", "cannot be rehearsed", "memory");
}
