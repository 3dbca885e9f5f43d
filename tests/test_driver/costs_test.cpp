// What things cost, counted in the driver's calls and objects, so that no test depends on a clock.
#include "fixture.hpp"
#include "vendors.hpp"

namespace {

/// Checks that four times the `work` costs about four times the calls and wait-list entries, whoever the vendor.
template <class Work>
void check_linear_cost(Work work) {
    const Control& driver = test_driver::control();
    for (const test_driver::Vendor& vendor : test_driver::all_vendors) {
        INFO(vendor.platform_name);
        test_driver::pose_as(vendor);
        const auto cost_of = [&](std::size_t count) {
            const Context context;
            const Kernel scale = kernel_from(scale_code, {}, context);
            const Buffer<int> data(context, {1});
            const long before = driver.calls + driver.wait_list_entries;
            work(context, scale, data, count);
            context.finish();
            return driver.calls + driver.wait_list_entries - before;
        };
        const long few = cost_of(50), many = cost_of(200);
        CHECK(many <= 5 * few);
    }
}

struct GatedLaunch {
    GatedLaunch(const Context& context, const Kernel& scale, const Buffer<int>& data)
        : gate(context.make_user_event()), done(scale.enqueue(Launch(1).after(gate), data, -1)) {}
    void end() const {
        gate.complete();
        done.wait();
    }
    UserEvent gate;
    Event done;
};

}  // namespace

TEST_CASE_METHOD(OnTestDriver, "launches behind a user event each cost the same, however many are open") {
    const bool newest_first = GENERATE(false, true);
    CAPTURE(newest_first);
    check_linear_cost([&](const Context& context, const Kernel& scale, const Buffer<int>& data, std::size_t count) {
        std::vector<GatedLaunch> launches;
        launches.reserve(count + 1);  // An odd number, so that the factors of -1 do not cancel.
        for (std::size_t i = 0; i <= count; ++i) launches.emplace_back(context, scale, data);
        if (newest_first) {
            for (auto launch = launches.rbegin(); launch != launches.rend(); ++launch) launch->gate.complete();
            for (const GatedLaunch& launch : launches) launch.done.wait();
        } else {
            for (const GatedLaunch& launch : launches) launch.end();
        }
        CHECK(data.to_vector()[0] == -1);
    });
}

TEST_CASE_METHOD(OnTestDriver, "dropped transfers behind one user event each cost the same") {
    check_linear_cost([](const Context& context, const Kernel&, const Buffer<int>& data, std::size_t count) {
        const UserEvent gate = context.make_user_event();
        for (std::size_t i = 1; i <= count; ++i)
            static_cast<void>(data.write_async(std::vector<int>{static_cast<int>(i)}, after(gate)));
        gate.complete();
        CHECK(data.to_vector()[0] == static_cast<int>(count));
    });
}

TEST_CASE_METHOD(OnTestDriver, "a pipeline that always has a user event open does not grow") {
    for (const test_driver::Vendor& vendor : test_driver::all_vendors) {
        INFO(vendor.platform_name);
        test_driver::pose_as(vendor);
        const Context context;
        const Kernel scale = kernel_from(scale_code, {}, context);
        const Buffer<int> data(context, {1});
        GatedLaunch current(context, scale, data);
        const auto most_alive_over = [&](int steps) {
            long most = 0;
            for (int i = 0; i < steps; ++i) {
                const GatedLaunch next(context, scale, data);
                current.end();
                current = next;
                most = std::max(most, driver.live_objects);
            }
            return most;
        };
        const long early = most_alive_over(300), late = most_alive_over(1200);
        CHECK(late <= early + 16);
        current.end();
        CHECK(data.to_vector()[0] == -1);
    }
}

TEST_CASE_METHOD(OnTestDriver, "a context makes one queue for its own needs, however much memory it serves") {
    test_driver::offer_shared_memory();
    const Context context(ContextOptions().guard_zones(GENERATE(false, true)));
    std::vector<PinnedVector<int>> pinned;
    std::vector<SvmVector<int>> shared;
    for (int i = 0; i < 20; ++i) {
        pinned.emplace_back(context, 16);
        shared.emplace_back(context, 16);
        std::vector<int> host(16);
        Buffer<int>::borrow(context, host).copy_to(Buffer<int>(context, 16));
    }
    CHECK(driver.queues_made <= 2);
}

TEST_CASE_METHOD(OnTestDriver, "a transfer that owns its data is dropped without a wait for the busy device") {
    const Context context;
    const Kernel scale = kernel_from(scale_code, {}, context);
    const Buffer<int> data(context, 4);
    driver.works_only_when_awaited = true;
    const Launch launch = Launch(4).after(data.write_async(counting(4)));
    scale(launch, data, 2);
    CHECK(driver.host_waits == 0);
    const std::vector<int> in_the_freed_place(4, -1);
    CHECK(data.to_vector() == std::vector<int>{0, 2, 4, 6});
}

TEST_CASE_METHOD(OnTestDriver, "a transfer that only borrows its data still waits when it is dropped") {
    const Context context;
    const Buffer<int> data(context, 4);
    driver.works_only_when_awaited = true;
    std::vector<int> host = counting(4);
    static_cast<void>(data.write_async(span(host.data(), host.size())));
    std::fill(host.begin(), host.end(), -1);
    CHECK(data.to_vector() == counting(4));
}
