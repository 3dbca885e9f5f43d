// Each allocation of the main commands fails in turn. The command has then either happened or not.
#include <functional>

#include "allocation_count.hpp"
#include "fixture.hpp"
#include "vendors.hpp"

namespace {

constexpr std::size_t scene_size = 40'009;  // A prime, so that a launch is split, and enough for a fill to double.

/// Two queues, with work pending on both that a new command has to follow.
struct Scene {
    Scene() {
        data.fill(1);
        scale(Launch(scene_size).on(other), data, 2);
        source.fill(5, on(other));
    }

    Context context;
    Kernel scale = kernel_from(scale_code, {}, context);
    Queue other = context.make_queue();
    Buffer<int> data{context, scene_size}, source{context, scene_size};
    std::vector<int> host = std::vector<int>(scene_size, 9);
};

struct FailingCommand {
    const char* name;
    int data_after, host_after;  // Before it, these are 2 and 9.
    std::function<void(Scene&)> run;
};

std::vector<FailingCommand> main_commands() {
    using Three = std::array<int, 3>;
    return {
        {"write", 9, 9, [](Scene& s) { s.data.write(s.host); }},
        {"read", 2, 2, [](Scene& s) { s.data.read(s.host); }},
        {"write_async", 9, 9, [](Scene& s) { s.data.write_async(s.host).wait(); }},
        {"read_async", 2, 2, [](Scene& s) { s.data.read_async(s.host).wait(); }},
        {"a temporary", 9, 9,
         [](Scene& s) { static_cast<void>(s.data.write_async(std::vector<int>(s.host)).event()); }},
        {"fill", 7, 9, [](Scene& s) { s.data.fill(7); }},
        {"fill by doubling", 7, 9,
         [](Scene& s) {
             s.data.slice(0, scene_size - 1).as<Three>().fill({7, 8, 7});
         }},
        {"copy", 5, 9, [](Scene& s) { s.source.copy_to(s.data); }},
        {"launch", 6, 9, [](Scene& s) { s.scale(scene_size, s.data, 3); }},
        {"launch with an event", 6, 9, [](Scene& s) { s.scale.enqueue(scene_size, s.data, 3); }},
        {"launch on a range", 2, 27, [](Scene& s) { s.scale(scene_size, inout(s.host), 3); }},
        {"map", 2, 9, [](Scene& s) { s.data.map(MapMode::read); }},
        {"fill behind a user event", 7, 9,
         [](Scene& s) {
             const UserEvent gate = s.context.make_user_event();
             const Event filled = s.data.fill(7, after(gate));
             gate.complete();
         }},
    };
}

}  // namespace

TEST_CASE_METHOD(OnTestDriver, "whichever allocation fails, a command has either happened or not") {
#ifdef CLWRAP_TEST_THREAD_SANITIZER
    SKIP_UNLESS(false, "the thread sanitizer's allocations cannot be made to fail");
#endif
    test_driver::pose_as(GENERATE(test_driver::unknown_vendor, test_driver::nvidia));
    driver.works_only_when_awaited = true;
    for (const FailingCommand& command : main_commands()) {
        long failures = 0;
        for (bool has_failed = true; has_failed; failures += has_failed ? 1 : 0) {
            INFO(command.name << ", allocation " << failures + 1);
            Scene scene;
            bool threw = false;
            fail_allocation(failures + 1);
            try {
                command.run(scene);
            } catch (const std::exception&) {
                threw = true;
            }
            has_failed = fail_allocation(0) == 0;
            REQUIRE((has_failed || !threw));

            // The host's range is free again, and another queue sees what the default one will.
            const int host = scene.host[0];
            REQUIRE(scene.host == std::vector<int>(scene_size, host));
            std::fill(scene.host.begin(), scene.host.end(), -1);
            const std::vector<int> seen = scene.data.to_vector(on(scene.other));
            try {
                scene.context.finish();
            } catch (const Error&) {
                REQUIRE(threw);  // The user event was dropped, and has failed.
            }
            REQUIRE(scene.host == std::vector<int>(scene_size, -1));
            REQUIRE(scene.data.to_vector() == seen);
            REQUIRE(seen[0] == seen[scene_size - 2]);
            REQUIRE((seen[0] == command.data_after || (threw && seen[0] == 2)));
            REQUIRE((host == command.host_after || (threw && host == 9)));
        }
        CHECK(failures > 0);
    }
}
