#include "support/busy.hpp"

TEST_CASE("a wait with a time limit says whether the work has ended") {
    using namespace std::chrono_literals;
    const Context context;
    const Buffer<int> data(context, {0});
    const UserEvent gate = context.make_user_event();
    const Event filled = data.fill(7, after(gate));
    CHECK_FALSE(gate.wait_for(0s));
    CHECK_FALSE(filled.wait_for(2ms));
    CHECK_FALSE(context.queue().finish_for(2ms));
    CHECK_FALSE(context.finish_for(-1s));
    SECTION("once it has") {
        gate.complete();
        CHECK(filled.wait_for(std::chrono::hours::max()));
        CHECK(context.queue().finish_for(1h));
        CHECK(context.finish_for(0s));
        CHECK(data.get(0) == 7);
    }
    SECTION("and throws if it has failed") {
        gate.fail();
        CHECK_THROWS_AS(context.finish_for(1h), Error);
        CHECK_THROWS_AS(filled.wait_for(1h), Error);
    }
}

TEST_CASE("an empty event or transfer is no wait") {
    const Buffer<int> data(shared_context(), {0});
    Event previous;
    for (int i = 1; i <= 2; ++i) previous = data.fill(i, after(previous, Transfer(), std::vector<Event>(2)));
    wait({Event(), shared_context().queue().marker({Event(), previous})});
    CHECK(data.get(0) == 2);
}
