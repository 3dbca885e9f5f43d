#include <thread>

#include "support/timeline.hpp"

TEST_CASE("builds that run at once are on separate tracks of the timeline") {
    SKIP_UNLESS(!running_on("Oclgrind"), "only one thread may use Oclgrind");
    const TemporaryFolder folder;
    {
        const Context context(ContextOptions().trace(folder / "trace.json"));
        const auto build = [&](int number) {
            return Program(context, saxpy_code, BuildOptions().define("NUMBER", number));
        };
        std::thread first(build, 1), second(build, 2);
        build(3);
        first.join();
        second.join();
    }
    check_tracks_have_no_overlap(folder / "trace.json", 3);
}
