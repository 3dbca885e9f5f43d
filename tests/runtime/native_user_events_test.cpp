// User events that the application makes or ends through the C API.
#include "support/support.hpp"

TEST_CASE("a user event that the C API ends lets its commands run") {
    const Context context;
    const Buffer<int> buffer(context, counting(4));
    const Queue other = context.make_queue(QueueOptions().manual_order());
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

TEST_CASE("a command behind two user events runs, though only the C API ends them and waits for it") {
    const Context context;
    const Buffer<int> buffer(context, counting(4));
    const UserEvent first = context.make_user_event(), second = context.make_user_event();
    const Event kept = buffer.fill(7, after(first, second));
    cl_event filled = kept.native();
    for (cl_event native : {first.native(), second.native()})
        REQUIRE(clSetUserEventStatus(native, CL_COMPLETE) == CL_SUCCESS);
    REQUIRE(clWaitForEvents(1, &filled) == CL_SUCCESS);
    CHECK(buffer.to_vector() == std::vector<int>(4, 7));
}

TEST_CASE("a user event whose handle was taken is still ended through clwrap") {
    const Context context;
    const Buffer<int> buffer(context, counting(4));
    for (int round = 0; round < repetitions(200); ++round) {
        const UserEvent gate = context.make_user_event();
        REQUIRE(gate.native() != nullptr);
        buffer.fill(round, after(gate));
        gate.complete();
        REQUIRE(buffer.get(3) == round);
    }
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
