#include "released/1.2/stored/cases.hpp"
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

/// Checks that the cache entries and the tuning result in `stored` serve, without a build from source or a trial.
void check_opens(const released_1_0::Case& each, const StoredFolder& stored, Control& driver) {
    const Context context;
    driver.failing_function = "clCreateProgramWithSource";
    const TemporaryFolder empty;
    CHECK_THROWS_AS(build(each, context, empty.path()), Error);

    const long launches_before = driver.launches;
    const Kernel scale = build(each, context, stored.path());
    const Tuned tuned = tune(each, context, stored.path());
    CHECK(driver.launches == launches_before);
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

/// Checks that the first launches have the shapes that a release learnt.
void check_learnt_shapes(const released_1_0::Case& each, const StoredFolder& stored, Control& driver) {
    std::vector<std::array<std::size_t, 3>> local_sizes;
    driver.launch_time = [&](const test_driver::LaunchedRange& range) {
        local_sizes.push_back(range.local);
        return std::uint64_t{1000};
    };
    const Context context;
    const Kernel scale = build(each, context, stored.path());
    const Buffer<int> data(context, {1});
    scale(released_1_1::even_launch(), data, 1);
    scale(released_1_1::odd_launch(), data, 1);
    driver.launch_time = nullptr;
    REQUIRE(local_sizes.size() == 3);
    CHECK(local_sizes[0] == std::array<std::size_t, 3>{1, 128, 1});
    CHECK(local_sizes[1] == local_sizes[0]);
}

}  // namespace

TEST_CASE_METHOD(AmongReleasedSources, "what release 1.0 stored opens, and is then no longer needed") {
    const released_1_0::Case each = GENERATE(from_range(released_1_0::cases()));
    INFO(each.name);
    const StoredFolder stored("released/1.0/stored/files/" + each.name);
    const std::vector<fs::path> old_entries = stored.files(".binary"), old_choices = stored.files(".tuning");
    check_opens(each, stored, driver);

    for (const fs::path& entry : old_entries) fs::remove(entry);
    // A choice gets a new key only where the text for the driver has changed.
    const bool has_new_text = holds(each.name, "_macro") || holds(each.name, "cycle");
    CHECK(stored.files(".tuning").size() == (has_new_text ? 2U : 1U));
    if (has_new_text) fs::remove(old_choices.at(0));
    check_opens(each, stored, driver);
}

TEST_CASE_METHOD(AmongReleasedSources, "what release 1.1 stored opens") {
    const released_1_0::Case each = GENERATE(from_range(released_1_1::cases()));
    INFO(each.name);
    const StoredFolder stored("released/1.1/stored/files/" + each.name);
    if (each.name == "large_struct") {
        driver.failing_function = "clCreateProgramWithSource";
        const Context context;
        const Kernel scale = build(each, context, stored.path());
        CHECK_NAMES(MESSAGE_OF(ArgumentError, scale(1, Buffer<std::array<char, 5>>(context, 1), 2)),
                    std::to_string(released_1_1::large_struct_bytes));
        return;
    }
    check_opens(each, stored, driver);
    check_learnt_shapes(each, stored, driver);
}

TEST_CASE_METHOD(AmongReleasedSources, "what release 1.1 added to the files of release 1.0 still holds") {
    const released_1_0::Case each = GENERATE(from_range(released_1_0::cases()));
    INFO(each.name);
    const StoredFolder stored("released/1.0/stored/files/" + each.name);
    fs::copy(CLWRAP_SOURCE_DIR "/tests/released/1.1/stored/added_to_1.0/" + each.name,
             stored.files(".binary").at(0).parent_path());

    // Release 1.1 has noted the extensions that the entries are good for.
    driver.more_extensions = "cl_new";
    driver.failing_function = "clCreateProgramWithSource";
    CHECK_THROWS_AS(build(each, Context(), stored.path()), Error);
    driver.more_extensions.clear();

    check_opens(each, stored, driver);
    check_learnt_shapes(each, stored, driver);
}

TEST_CASE_METHOD(AmongReleasedSources, "what release 1.2 stored opens") {
    const released_1_0::Case each = GENERATE(from_range(released_1_2::cases()));
    const StoredFolder stored("released/1.2/stored/files/" + each.name);
    check_opens(each, stored, driver);
    check_learnt_shapes(each, stored, driver);
}
