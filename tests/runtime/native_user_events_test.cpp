// User events that the application makes or ends through the C API.
#include "support/support.hpp"

TEST_CASE("a user event that the C API ends lets its commands run") {
    const Context context;
    const Buffer<int> buffer(context, counting(4));
    const Queue other = context.make_queue();
    const bool is_wrapped = GENERATE(false, true);
    const UserEvent gate =
        is_wrapped ? UserEvent::adopt(clCreateUserEvent(context.native(), nullptr)) : context.make_user_event();
    cl_event native = gate.native();
    const Event filled = buffer.fill(7, on(other).after(gate, UserEvent::retain(native)));
    CHECK_FALSE(filled.is_complete());
    CHECK(buffer.to_vector() == counting(4));
    REQUIRE(clSetUserEventStatus(native, CL_COMPLETE) == CL_SUCCESS);
    CHECK(buffer.to_vector(after(filled)) == std::vector<int>(4, 7));
}

TEST_CASE("a user event that the C API fails takes its commands along") {
    const Context context;
    const Buffer<int> buffer(context, counting(4));
    const UserEvent gate = UserEvent::adopt(clCreateUserEvent(context.native(), nullptr));
    const Event filled = buffer.fill(7, on(context.make_queue()).after(gate));
    REQUIRE(clSetUserEventStatus(gate.native(), -77) == CL_SUCCESS);
    CHECK_THROWS_AS(filled.wait(), Error);
    CHECK(buffer.to_vector() == counting(4));
}
