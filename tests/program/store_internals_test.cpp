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

namespace {

/// Moves the one entry in `folder` to where a release would have stored it, after `change` has seen its payload.
template <class Change>
std::string store_as_released(const TemporaryFolder& folder, const Source& source, detail::PastingRules rules,
                              const Change& change) {
    const std::string record = read_file(folder.files(".binary").at(0));
    detail::FieldReader fields(record);
    REQUIRE(fields.text() == "clwrap binary 2");
    fields.text();
    for (const fs::path& entry : folder.files(".binary")) fs::remove(entry);
    const int version = rules == detail::PastingRules::release_1_0 ? 1 : 2;
    std::string key = detail::device_fields(detail::Internals::state(shared_context()));
    if (version == 2) key += detail::extension_fields(detail::Internals::state(shared_context()));
    detail::put_fields(key, {"", 1, detail::pasted_as(rules, detail::Internals::state(source), {}).pasted.text()});
    const detail::Store old(folder.path().string(), "binary", version);
    REQUIRE(old.save(key, change(std::string(fields.text())), UINT64_MAX));
    return fs::path(old.path_of(key)).generic_string();
}

}  // namespace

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
    CHECK_NAMES(log_of_build(""), "cache miss");
    CHECK_NAMES(log_of_build(" cl_new"), "cache miss");
    CHECK_NAMES(log_of_build(""), "cache hit");

    const std::string old = store_as_released(folder, source, detail::PastingRules::release_1_0,
                                              [](const std::string& payload) { return payload; });
    const std::string written = read_file(old);
    CHECK_NAMES(log_of_build(""), "cache hit: " + old, "cached as");
    CHECK_NAMES(log_of_build(" cl_new"), "cache miss");
    const std::string later = log_of_build("");
    CHECK_NAMES(later, "cache hit");
    CHECK_FALSE(holds(later, old));
    CHECK(read_file(old) == written);
}

TEST_CASE("a struct whose size release 1.0 cut to 16 bits is probed again, once") {
    struct Table {
        cl_int values[17500];
    };
    const TemporaryFolder folder;
    const BuildOptions options = BuildOptions().cache(folder.path());
    const Source source = "typedef struct { int values[17500]; } table;\n"
                          "kernel void f(global table* t) { t->values[17499] = 6; }";
    const Program first(Context(), source, options);
    store_as_released(folder, source, detail::PastingRules::release_1_0,
                      [](std::string payload) { return payload.replace(payload.rfind("5:70000\n"), 7, "4:4464"); });
    for (const std::size_t probes : {1U, 0U}) {
        const LoggedContext logged;
        std::vector<Table> table(1);
        Program(logged.context, source, options).kernel()(1, out(table));
        CHECK(table[0].values[17499] == 6);
        CHECK(logged.count("cache hit") == 1);
        CHECK(logged.count("probed the type table: ") == probes);
    }
}

TEST_CASE("what release 1.1 stored for a source with a host's <assert.h> is found") {
    const TemporaryFolder folder;
    const BuildOptions options = BuildOptions().cache(folder.path());
    const Source source = "#ifdef HOST\n#include <assert.h>\n#endif\nkernel void f(global int* o) { *o = 4; }";
    const auto shapes_key = [](const Program& program) {
        std::string key;
        detail::put_fields(key, {detail::Internals::state(program).built->identity(), "f"});
        return key;
    };
    const Program first(Context(), source, options);
    const std::string old = store_as_released(folder, source, detail::PastingRules::release_1_1,
                                              [](const std::string& payload) { return payload; });
    // This is the text that release 1.1 gave the driver.
    std::string& text = detail::Internals::state(first).built->recipe.units[0].text;
    text = "#line 1 \"<source>\"\n#ifdef HOST\n\n#error clwrap_site_B27785F10FE7B2BA\n\n#line 3 \"<source>\"\n#endif\n"
           "#line 4 \"<source>\"\nkernel void f(global int* o) { *o = 4; }\n\n";
    CHECK(holds(read_file(old), text));
    const detail::Store shapes(folder.path().string(), "launches", 1);
    REQUIRE(shapes.save(shapes_key(first), "1:0\n", UINT64_MAX));

    const LoggedContext logged;
    const Program again(logged.context, source, options);
    CHECK_NAMES(logged.log.str(), "cache hit: " + old, "cached as");
    std::string payload;
    CHECK(shapes_key(again) != shapes_key(first));
    CHECK(shapes.load(shapes_key(again), payload));
    CHECK(result_of(again) == 4);
}
