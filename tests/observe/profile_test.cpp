#ifndef _WIN32
#include <sys/file.h>
#endif

#include "support/support.hpp"

TEST_CASE("a profile counts kernels, transfers and builds") {
    const Context context(ContextOptions().collect_profile());
    const Kernel kernel = kernel_from(saxpy_code, {}, context);
    const Buffer<float> x(context, std::vector<float>(16, 1)), y(context, 16);
    y.fill(0);
    for (int i = 0; i < 6000; ++i) kernel(16, 1, x, y);
    CHECK(y.to_vector() == std::vector<float>(16, 6000));

    const Profile profile = context.profile();
    std::string rows;
    double shares = 0;
    for (const ProfileRow& row : profile.rows) {
        rows += row.name + ":" + std::to_string(row.count) + ":" + std::to_string(row.bytes) + " ";
        shares += profile.share(row);
    }
    CHECK_NAMES(rows, "saxpy:6000:0 ", "write:1:64 ", "fill:1:64 ", "read:1:64 ", "<source>:1:0 ");
    CHECK(profile.rows.back().activity == Activity::build);
    CHECK(std::is_sorted(profile.rows.begin(), profile.rows.end() - 1,
                         [](const ProfileRow& a, const ProfileRow& b) { return a.total > b.total; }));
    CHECK((std::abs(shares - 1) < 1e-9 || running_on("rusticl")));
    CHECK_NAMES(MESSAGE_OF(Error, shared_context().profile()), "collect_profile");
}

TEST_CASE("a profile's table has mean, share and rate") {
    using std::chrono::milliseconds;
    const Profile profile{{{Activity::kernel, "k", 2, milliseconds(3), 0, "16 x 16"},
                           {Activity::transfer, "read", 1, milliseconds(1), 2'500'000},
                           {Activity::build, "a.cl", 1, milliseconds(9), 0}}};
    CHECK(profile.table() == "      count   total ms    mean us      share       GB/s  what\n"
                             "          2      3.000     1500.0      75.0%             kernel k, in groups of 16 x 16\n"
                             "          1      1.000     1000.0      25.0%       2.50  read\n"
                             "          1      9.000     9000.0                        build a.cl\n");
}

TEST_CASE("an unwritable timeline is an error") {
    const TemporaryFolder folder;
    CHECK_NAMES(MESSAGE_OF(ArgumentError, Context(ContextOptions().trace(folder / "none/trace.json"))), "trace.json",
                "cannot be written");
}

TEST_CASE("two spellings of a path are one timeline, in which names stay text") {
    const TemporaryFolder folder;
    const auto build = [&](const char* file, const char* name) {
        Program(Context(ContextOptions().trace(folder / file)), Source::text(saxpy_code, name));
    };
    build("t.json", "first");
    build("./t.json", "a\"b\\c\xE9");
    build("u.json", "other");
    const std::string shared = read_file(folder / "t.json");
    CHECK_NAMES(shared, "\"first\"", "\"a\\\"b\\\\c\xC3\xA9\"");
    CHECK_FALSE(holds(shared, "other"));
}

TEST_CASE("a timeline that someone else is writing is left alone, and an old one is replaced") {
    const TemporaryFolder folder;
    const fs::path busy = folder.write("busy.json", "theirs"), old = folder.write("old.json", std::string(9999, '#'));
    std::FILE* const theirs = std::fopen(busy.string().c_str(), "ab");
    REQUIRE(theirs != nullptr);
#ifndef _WIN32
    REQUIRE(flock(fileno(theirs), LOCK_EX) == 0);
#endif
    for (const fs::path& path : {busy, old})
        Program(Context(ContextOptions().trace(path)), Source::text(saxpy_code, "ours"));
    std::fclose(theirs);
    CHECK(read_file(busy) == "theirs");
    CHECK_NAMES(read_file(folder / "busy.2.json"), "ours");
    CHECK_NAMES(read_file(old), "ours");
    CHECK_FALSE(holds(read_file(old), "#"));
}
