#include "released/1.0/stored/cases.hpp"
#include "stored_folder.hpp"

namespace {

/// Works in the folder of the released sources, since a key holds their paths as they were given.
struct AmongReleasedSources : OnTestDriver {
    const fs::path previous = fs::current_path();

    AmongReleasedSources() { fs::current_path(CLWRAP_SOURCE_DIR "/tests/released/1.0/stored/sources"); }
    ~AmongReleasedSources() {
        std::error_code ignored;
        fs::current_path(previous, ignored);
    }
};

}  // namespace

TEST_CASE_METHOD(AmongReleasedSources, "what release 1.0 stored opens without a build from source or a trial") {
    const released_1_0::Case each = GENERATE(from_range(released_1_0::cases()));
    INFO(each.name);
    const StoredFolder stored("released/1.0/stored/files/" + each.name);
    const TemporaryFolder empty;
    const Context context;
    driver.failing_function = "clCreateProgramWithSource";
    CHECK_THROWS_AS(build(each, context, empty.path()), Error);

    const Kernel scale = build(each, context, stored.path());
    const Tuned tuned = tune(each, context, stored.path());
    CHECK(driver.launches == 0);
    CHECK(tuned.trials.empty());
    CHECK(tuned.candidate.to_string() == "TILE=2 local=4");

    std::vector<int> data{1, 2, 3, 4};
    scale(4, inout(data), 2);
    tuned.kernel(tuned.launch, inout(data), 3);
    CHECK(data == std::vector<int>{6, 12, 18, 24});
    if (each.name == "unchecked") return;

    // The driver tells nothing of a binary's parameters, so all of this comes from the entry.
    CHECK(scale.signature().to_string() == (each.name == "typedefs" ? "scale(global cell* data, amount factor)"
                                                                    : "scale(global int* data, int factor)"));
    for (const Parameter& parameter : scale.signature().parameters) CHECK(parameter.resolved == "int");
    CHECK_THROWS_AS(scale(1, Buffer<float>(context, 1), 2), ArgumentError);
}
