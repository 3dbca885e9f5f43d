// Prints what an embedded kernel computes: that of `embedded`, or that of the file of `several` that is named.
#include <clwrap/clwrap.hpp>
#include <cstdio>
#include <vector>

#if __has_include("embedded.hpp")
#include "embedded.hpp"
#include "several.hpp"
#else
// For the linter, which sees this file without its project.
clwrap::Source embedded();
clwrap::Source several(std::string_view file);
#endif

int main(int argc, char** argv) try {
    const clwrap::Source source = argc > 1 ? several(argv[1]) : embedded();
    const auto program = clwrap::Program::try_build(clwrap::Context(), source);
    if (!program) {
        std::puts(program.error().what());
        return 1;
    }
    std::vector<int> result(1);
    program->kernel()(1, clwrap::out(result));
    std::printf("%d\n", result[0]);
} catch (const clwrap::ArgumentError& error) {
    std::puts(error.what());
    return 2;
}
