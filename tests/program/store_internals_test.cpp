#include "support/support.hpp"

TEST_CASE("a store is private, and drops the least recently used") {
    const TemporaryFolder folder;
    const detail::Store store(folder.path().string(), "binary", 1);
    const std::string payload(1000, 'x');
    std::string loaded;
    const auto age = [&](const char* key, int hours) {
        fs::last_write_time(store.path_of(key), fs::file_time_type::clock::now() - std::chrono::hours(hours));
    };
    REQUIRE(store.save("a", payload, 2500));
    REQUIRE(store.save("b", payload, 2500));
    age("a", 2);
    age("b", 1);
    CHECK(store.load("a", loaded));
    CHECK(store.save("c", payload, 2500));
    CHECK(store.load("a", loaded));
    CHECK_FALSE(store.load("b", loaded));
    CHECK(store.load("c", loaded));
    CHECK_FALSE(store.save("d", payload, 500));
#ifndef _WIN32
    CHECK(fs::status(store.folder()).permissions() == fs::perms::owner_all);
    fs::permissions(store.folder(), fs::perms::all);
    CHECK_FALSE(detail::Store(folder.path().string(), "binary", 1).load("a", loaded));
#endif
}

TEST_CASE("a stored number may exceed 32 bits on any host") {
    std::string record;
    detail::put_fields(record, {std::uint64_t{5'000'000'000}, 7});
    detail::FieldReader fields(record);
    CHECK(fields.wide_number() == 5'000'000'000);
    CHECK(fields.number(7) == 7);
    CHECK(fields.ended_well());
}

TEST_CASE("a cache entry holds for the extensions that it was made or first used with") {
    const TemporaryFolder folder;
    const BuildOptions options = BuildOptions().cache(folder.path());
    // The include is skipped, and release 1.0 made another text of it than is made now.
    const Source source = Source::file(folder.write(
        "main.cl",
        "#define S(x) #x\n#ifdef NO\n#include S(other.h)\n#endif\nkernel void f(global int* o) { *o = 4; }"));
    folder.write("other.h", "int other;");
    const auto log_of_build = [&](const std::string& more_extensions) {
        const LoggedContext logged;
        std::string& extensions = detail::Internals::state(logged.context).device().extensions;
        const std::string original = std::exchange(extensions, extensions + more_extensions);
        const int result = result_of(Program(logged.context, source, options));
        extensions = original;
        CHECK(result == 4);
        return logged.log.str();
    };
    const auto remove_entries = [&] {
        for (const fs::path& entry : folder.files(".binary")) fs::remove(entry);
    };
    CHECK_NAMES(log_of_build(""), "cache miss");
    CHECK_NAMES(log_of_build(" cl_new"), "cache miss");
    CHECK_NAMES(log_of_build(""), "cache hit");

    const std::string record = read_file(folder.files(".binary").at(0));
    detail::FieldReader fields(record);
    CHECK(fields.text() == "clwrap binary 2");
    fields.text();
    remove_entries();
    std::string key;
    detail::put_devices(key, detail::Internals::state(shared_context()));
    detail::put_fields(key, {"", 1, detail::released_text(detail::Internals::state(source), {})});
    const detail::Store old(folder.path().string(), "binary", 1);
    REQUIRE(old.save(key, fields.text(), UINT64_MAX));
    const std::string written = read_file(old.path_of(key));
    CHECK_NAMES(log_of_build(""), "cache hit: " + fs::path(old.path_of(key)).generic_string());
    CHECK_NAMES(log_of_build(" cl_new"), "used with other extensions", "cached as");
    CHECK_NAMES(log_of_build(""), "cache hit: " + fs::path(old.path_of(key)).generic_string());
    CHECK(read_file(old.path_of(key)) == written);
}
