#include "stored_folder.hpp"

TEST_CASE_METHOD(OnTestDriver, "files of format 1 still open") {
    const StoredFolder stored("test_driver/stored/1");
    const LoggedContext logged;
    const Kernel scale = kernel_from(scale_code, BuildOptions().cache(stored.path()), logged.context);
    CHECK(logged.count("cache hit") == 1);
    CHECK(scale.signature().to_string() == "scale(global int* data, int factor)");
    const Tuned tuned = Tuner(logged.context, scale_code, "scale")
                            .define("N", {1, 2})
                            .local_sizes({{3}, {4}})
                            .remember(stored.path())
                            .run(4, Buffer<int>(logged.context, 4), 2);
    CHECK(tuned.trials.empty());
    CHECK(tuned.candidate.to_string() == "N=1 local=4");
}

TEST_CASE_METHOD(OnTestDriver, "a stale or rejected cache entry ends in a correct build") {
    const StoredFolder stored("test_driver/stored/1");
    const auto build = [&](const char* expected) {
        const LoggedContext logged;
        std::vector<int> data{3};
        kernel_from(scale_code, BuildOptions().cache(stored.path()), logged.context)(1, inout(data), 2);
        CHECK(data[0] == 6);
        CHECK_NAMES(logged.log.str(), expected);
    };
    driver.driver_version = "2";
    build("cache miss");
    build("cache hit");
    driver.rejects_binaries = true;
    build("the driver rejected the cache entry");
}

TEST_CASE_METHOD(OnTestDriver, "an option that may read unseen files keeps a program out of the cache") {
    const TemporaryFolder folder;
    const LoggedContext logged;
    const Program program(logged.context, scale_code, BuildOptions().cache(folder.path()).flag("-include forced.h"));
    CHECK_NAMES(logged.log.str(), "not cached", "'-include'");
    CHECK(folder.files(".binary").empty());
}
