#ifndef _WIN32
#include <sys/stat.h>
#endif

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

#ifndef _WIN32
TEST_CASE("a miss of the cache reads a source once, so that it may come from a pipe") {
    Cached cached;
    const std::filesystem::path pipe = cached.folder / "pipe.cl";
    REQUIRE(mkfifo(pipe.c_str(), S_IRWXU) == 0);
    std::thread writer([&] { std::ofstream(pipe) << "kernel void f(global int* o) { *o = 7; }"; });
    cached.source = Source::file(pipe);
    CHECK(cached.run() == 7);  // A second reading would wait for ever.
    writer.join();
}
#endif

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

TEST_CASE("a program with unseen inputs is not cached, and the log says why") {
    Cached cached;
    cached.folder.write("other.h", "#define VALUE 2");
    for (const char* header : {"#define VALUE (sizeof(__TIME__) - 7)",
                               "#ifdef NO\n#define H \"no.h\"\n#else\n#define H \"other.h\"\n#endif\n#include H"}) {
        cached.folder.write("value.h", header);
        CHECK(cached.run() == 2);
    }
    CHECK(cached.folder.files(".binary").empty());
    CHECK_NAMES(cached.log.str(), "value.h uses __TIME__", "not cached, because only the compiler could tell");
}

TEST_CASE("a directive that may read unseen files keeps a program out of the cache") {
    const Cached cached;
    cached.folder.write("value.h", "#if 0\n#import \"other.h\"\n#endif\n#define VALUE 1");
    CHECK(cached.run() == 1);
    CHECK_NAMES(cached.log.str(), "not cached", "#import");
    CHECK(cached.folder.files(".binary").empty());
}

TEST_CASE("a program that is built without warnings is cached") {
    Cached cached;
    cached.options.flag("-w");
    CHECK(cached.run() == 1);
    CHECK(cached.run() == 1);
    CHECK(cached.hits() == 1);
}

TEST_CASE("a program whose includes are computed is cached, with what they hold") {
    const Cached cached;
    cached.folder.write("value.h", "#define S(x) #x\n#include S(other.h)");
    cached.folder.write("other.h", "#define VALUE 2");
    CHECK(cached.run() == 2);
    CHECK(cached.run() == 2);
    cached.folder.write("other.h", "#define VALUE 3");
    CHECK(cached.run() == 3);
    CHECK(cached.hits() == 1);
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

TEST_CASE("CLWRAP_CACHE takes any letter case, and quotes") {
    Cached cached;
    for (const char* off : {"OFF", "False", " 0 ", "\"no\""}) {
        const ScopedVariable variable("CLWRAP_CACHE", off);
        CHECK(cached.run() == 1);
    }
    CHECK(cached.count("cache") == 0);
    cached.options = {};
    const ScopedVariable posix("XDG_CACHE_HOME", cached.folder.path().string());
    const ScopedVariable windows("LOCALAPPDATA", cached.folder.path().string());
    for (const std::string& on : {"ON"s, "True"s, "'1'"s, "\"" + cached.folder.path().string() + "\" "}) {
        const ScopedVariable variable("CLWRAP_CACHE", on);
        CHECK(cached.run() == 1);
    }
    CHECK(cached.folder.files(".binary").size() == 1);
    CHECK(cached.hits() == 3);
}
