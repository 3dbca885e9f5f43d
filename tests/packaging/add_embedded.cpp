#include <clwrap/clwrap.hpp>
#include <cstdio>

clwrap::Source one();
clwrap::Source two();

int main() {
    const clwrap::Program program(clwrap::Context(), one() + two());
    std::vector<int> first(1), second(1);
    program.kernel("one")(1, clwrap::out(first));
    program.kernel("two")(1, clwrap::out(second));
    std::printf("%d %d\n", first[0], second[0]);
}
