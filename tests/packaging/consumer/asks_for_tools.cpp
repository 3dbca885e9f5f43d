// For a build with CLWRAP_NO_TOOLS: each option that asks for a tool is an error that names the macro.
#include <clwrap/clwrap.hpp>

int main() {
    using Options = clwrap::ContextOptions;
    Options (*const requests[])() = {
        [] { return Options().collect_profile(); }, [] { return Options().trace("trace.json"); },
        [] { return Options().guard_zones(); },     [] { return Options().check_all(); },
        [] { return Options().check_strict(); },    [] { return Options().check_nan(); }};
    int number = 0;
    for (const auto request : requests) {
        ++number;
        std::string message = "no error";
        try {
            const clwrap::Context context(request());
        } catch (const clwrap::Error& error) {
            message = error.what();
        }
        if (message.find("CLWRAP_NO_TOOLS") != std::string::npos) continue;
        std::printf("request %d gave: %s\n", number, message.c_str());
        return 1;
    }
    // Turning a tool off asks for none, and the times of events need none.
    const clwrap::Context context(Options().check_all(false).collect_profile(false).profiling());
    return 0;
}
