#include <future>
#include <thread>

#include "fixture.hpp"
#include "support/timeline.hpp"

TEST_CASE_METHOD(OnTestDriver, "a notification for one context does not make another end on the driver's thread") {
    std::promise<void> entered, may_return;
    std::optional<Context> other = Context();
    const long of_other = driver.live_objects;
    const Context listening(ContextOptions().log(
        [&](const std::string&) {
            entered.set_value();
            may_return.get_future().wait();
        },
        LogLevel::warning));
    const long of_both = driver.live_objects;
    std::thread drivers_thread([] { test_driver::notify("overheating"); });
    const bool notified = entered.get_future().wait_for(std::chrono::seconds(30)) == std::future_status::ready;
    other.reset();
    const long after_dropping = driver.live_objects;
    may_return.set_value();
    drivers_thread.join();
    CHECK(notified);
    CHECK(after_dropping == of_both - of_other);
}

TEST_CASE_METHOD(OnTestDriver, "commands that run at once are on separate tracks of the timeline") {
    driver.has_out_of_order_queues = true;
    driver.nanoseconds_per_command = 5'000'000'000;
    const TemporaryFolder folder;
    {
        const Context context(ContextOptions().trace(folder / "trace.json"));
        const Queue unordered = context.make_queue(QueueOptions().out_of_order());
        for (int i = 0; i < 8; ++i) Buffer<int>(context, 4).fill(i, on(i < 5 ? unordered : context.queue()));
    }
    check_tracks_have_no_overlap(folder / "trace.json", 8);
}

TEST_CASE_METHOD(OnTestDriver,
                 "a command that its own thread's user event holds up never uses a borrowed buffer that has gone") {
    std::vector<int> host{21};
    const LoggedContext logged;
    const Kernel scale = kernel_from(scale_code, {}, logged.context);
    const UserEvent gate = logged.context.make_user_event();
    scale(Launch(1).after(gate), Buffer<int>::borrow(logged.context, host), 2);
    CHECK_NAMES(logged.log.str(), "a user event was made to fail", "borrowed");
    CHECK_THROWS_AS(gate.complete(), Error);
    CHECK_THROWS_AS(logged.context.finish(), Error);
    CHECK(host[0] == 21);
}
