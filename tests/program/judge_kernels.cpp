// For call_graph.sh: prints clwrap's verdict on kernels of a file, as "NAME GROUPS RANGE ATOMICS PRINTS", each 0 or 1.
#include <clwrap/clwrap.hpp>
#include <cstdio>

int main(int count, char** arguments) {
    using namespace clwrap::detail;
    if (count < 3) return std::fputs("usage: judge_kernels FILE OPTIONS KERNEL...\n", stderr), 2;
    const clwrap::Source source = clwrap::Source::file(arguments[1]);
    const clwrap::BuildOptions options = clwrap::BuildOptions().flag(arguments[2]);
    const SourceAnalysis analysis(
        {pasted_as(PastingRules::current, Internals::state(source), Internals::state(options)).pasted.text()});
    for (int i = 3; i < count; ++i) {
        const KernelFacts facts = analysis.judge(arguments[i]);
        std::printf("%s %d %d %d %d\n", arguments[i], !facts.notices_groups.empty(), facts.notices_range,
                    facts.uses_atomics, facts.prints);
    }
}
