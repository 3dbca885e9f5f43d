#include <clwrap/clwrap.hpp>
#include <cstdio>

#if __has_include("embedded.hpp")
#include "embedded.hpp"
#else
clwrap::Source embedded();  // For the linter, which sees this file without its project.
#endif

int main() {
    const auto program = clwrap::Program::try_build(clwrap::Context(), embedded());
    if (!program) {
        std::puts(program.error().what());
        return 1;
    }
    std::vector<int> result(1);
    program->kernel()(1, clwrap::out(result));
    std::printf("%d\n", result[0]);
}
