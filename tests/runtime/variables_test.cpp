#include "support/support.hpp"

TEST_CASE("a variable with an unknown value is an error that lists the known ones") {
    const auto refusal = [](const char* name, const char* value) {
        const ScopedVariable variable(name, value);
        return MESSAGE_OF(ArgumentError, Context());
    };
    CHECK_NAMES(refusal("CLWRAP_CHECK", "full"), "CLWRAP_CHECK is 'full'", "all", "strict", "nan");
    CHECK_NAMES(refusal("CLWRAP_CHECK", "all,nans"), "'all,nans'");
    CHECK_NAMES(refusal("CLWRAP_LOG", "verbose"), "CLWRAP_LOG", "debug");
    CHECK_NAMES(refusal("CLWRAP_TUNE", "fast"), "CLWRAP_TUNE", "off");
    CHECK_NAMES(refusal("CLWRAP_PROFILE", "profile.txt"), "CLWRAP_PROFILE", "on");
}

TEST_CASE("a variable may be in any letter case, and have blanks or quotes around it") {
    const auto has_guard_zones = [](const char* value) {
        const ScopedVariable variable("CLWRAP_CHECK", value);
        const Context context;
        const Buffer<int> data(context, 32, 0);
        // The same source for every value, so that the driver builds it once.
        const Kernel beyond = kernel_from("kernel void beyond(global int* x) { x[32] = 1; }", {}, context);
        // Without guard zones the kernel gets a slice, so that its write stays within memory.
        const bool has_margin = data.info<std::size_t>(CL_MEM_OFFSET) != 0;
        try {
            beyond(1, has_margin ? data : Buffer<int>(context, 64, 0).slice(0, 32));
        } catch (const Error&) {
            return true;
        }
        return false;
    };
    SKIP_UNLESS(!running_on("Oclgrind"), "Oclgrind stops a write outside a buffer itself");
    for (const char* on : {"ON", "True", " 1 ", "\"all\"", "Strict, NAN"}) CHECK(has_guard_zones(on));
    for (const char* off : {"Off", "FALSE", "0 "}) CHECK_FALSE(has_guard_zones(off));
}

TEST_CASE("CLWRAP_TRACE=1 writes trace.json") {
    SKIP_UNLESS(!under_wine(), "the timeline stays open, so Windows could not remove its folder");
    const TemporaryFolder folder;
    const fs::path before = fs::current_path();
    fs::current_path(folder.path());
    {
        const ScopedVariable variable("CLWRAP_TRACE", "1");
        const Context context;
    }
    fs::current_path(before);
    CHECK(fs::exists(folder / "trace.json"));
    CHECK_FALSE(fs::exists(folder / "1"));
}
