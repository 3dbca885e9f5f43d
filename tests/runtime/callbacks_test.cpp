#include <future>

#include "support/support.hpp"

TEST_CASE("a callback on a command that has ended runs at once") {
    const Event filled = Buffer<int>(shared_context(), 1).fill(0);
    filled.wait();
    std::vector<cl_int> seen;
    filled.on_complete([&](cl_int status) { seen.push_back(status); });
    CHECK(seen == std::vector<cl_int>{CL_COMPLETE});
}

TEST_CASE("a callback may use its own event, and may wait") {
    SKIP_UNLESS(!under_wine(), "no callbacks");
    const Context context;
    const Buffer<int> buffer(context, {0});
    const UserEvent gate = context.make_user_event();
    const Event filled = buffer.fill(5, after(gate));
    std::promise<std::string> outcome;
    filled.on_complete([&] {
        std::string text = filled.status() == CL_COMPLETE ? "complete, " : "pending, ";
        try {
            text += std::to_string(buffer.get(0));
        } catch (const Error& error) {
            text += error.what();
        }
        outcome.set_value(text);
    });
    gate.complete();
    filled.wait();
    std::future<std::string> result = outcome.get_future();
    REQUIRE(result.wait_for(std::chrono::seconds(60)) == std::future_status::ready);
    CHECK(result.get() == "complete, 5");
    CHECK(buffer.get(0) == 5);
}
