#include "support/support.hpp"

namespace {

struct Cached : LoggedContext {
    TemporaryFolder folder;
    BuildOptions options = BuildOptions().cache(folder / "cache");
    Source source = Source::file(folder.write(
        "main.cl", "#include \"value.h\"\ntypedef int number;\nkernel void f(global number* o) { *o = VALUE; }"));

    Cached() { folder.write("value.h", "#define VALUE 1"); }
    int run() const { return result_of(Program(context, source, options)); }
    std::size_t hits() const { return count("cache hit"); }
};

}  // namespace

TEST_CASE("a cached program runs, and keeps its checks without a probe") {
    const Cached cached;
    CHECK(cached.run() == 1);
    const Program again(cached.context, cached.source, cached.options);
    CHECK(result_of(again) == 1);
    CHECK_NAMES(MESSAGE_OF(ArgumentError, result_of<float>(again)), "f(global number* o)", "number (int)");
    CHECK(cached.hits() == 1);
    CHECK(cached.count("probed") == 1);
}

TEST_CASE("the cache key covers headers and options") {
    Cached cached;
    CHECK(cached.run() == 1);
    cached.folder.write("value.h", "#ifdef __cplusplus\n#include <host_only>\n#endif\n#define VALUE MORE");
    cached.options.define("MORE", 2);
    CHECK(cached.run() == 2);
    cached.options.define("MORE", 3);
    CHECK(cached.run() == 3);
    cached.options.flag("-cl-mad-enable");
    CHECK(cached.run() == 3);
    CHECK(cached.hits() == 0);
    CHECK(cached.folder.files(".binary").size() == 4);
}

TEST_CASE("a program with unseen inputs is not cached") {
    const Cached cached;
    cached.folder.write("other.h", "#define VALUE 2");
    for (const char* header : {"#define VALUE (sizeof(__TIME__) - 7)", "#define S(x) #x\n#include S(other.h)"}) {
        cached.folder.write("value.h", header);
        CHECK(cached.run() == 2);
    }
    CHECK(cached.folder.files(".binary").empty());
}

TEST_CASE("a damaged cache entry ends in a correct build") {
    const Cached cached;
    CHECK(cached.run() == 1);
    const fs::path entry = cached.folder.files(".binary").at(0);
    const std::string whole = read_file(entry);
    std::string flipped = whole;
    flipped[whole.size() * 3 / 4] ^= 1;
    for (const std::string& damaged :
         {flipped, whole.substr(0, whole.size() / 2), ""s, "15:clwrap binary 9" + whole.substr(18)}) {
        std::ofstream(entry, std::ios::binary) << damaged;
        CHECK(cached.run() == 1);
    }
    CHECK(cached.hits() == 0);
    CHECK(cached.run() == 1);
    CHECK(cached.hits() == 1);
}

TEST_CASE("the cache is off unless asked for, and a bad folder only turns it off") {
    Cached cached;
    {
        const ScopedVariable off("CLWRAP_CACHE", "0");
        CHECK(cached.run() == 1);
    }
    cached.options = {};
    CHECK(cached.run() == 1);
    CHECK(cached.count("cache") == 0);
    {
        const ScopedVariable on("CLWRAP_CACHE", (cached.folder / "by variable").string());
        CHECK(cached.run() == 1);
        CHECK(cached.folder.files(".binary").size() == 1);
    }
    cached.options.cache(cached.folder / "main.cl" / "below a file");
    CHECK(cached.run() == 1);
    CHECK(cached.count("cannot be made") == 1);
}

TEST_CASE("a store is private, and drops the least recently used") {
    const TemporaryFolder folder;
    const detail::Store store(folder.path().string(), "binary", 1);
    const std::string payload(1000, 'x');
    std::string loaded;
    const auto age = [&](const char* key, int hours) {
        fs::last_write_time(store.path_of(key), fs::file_time_type::clock::now() - std::chrono::hours(hours));
    };
    REQUIRE((store.save("a", payload, 2500) && store.save("b", payload, 2500)));
    age("a", 2);
    age("b", 1);
    CHECK(store.load("a", loaded));
    CHECK(store.save("c", payload, 2500));
    CHECK((store.load("a", loaded) && !store.load("b", loaded) && store.load("c", loaded)));
    CHECK_FALSE(store.save("d", payload, 500));
#ifndef _WIN32
    CHECK(fs::status(store.folder()).permissions() == fs::perms::owner_all);
    fs::permissions(store.folder(), fs::perms::all);
    CHECK_FALSE(detail::Store(folder.path().string(), "binary", 1).load("a", loaded));
#endif
}
