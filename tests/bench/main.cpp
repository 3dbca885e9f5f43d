#include <iostream>

#include "comparison.hpp"

namespace {

/// Prints only the labels, which hold the times and ratios.
class RatioReporter : public benchmark::BenchmarkReporter {
public:
    bool ReportContext(const Context& /*context*/) override {
        std::cout << "on " << bench_context().device() << ", " << bench_context().device().version() << "\n";
        return true;
    }
    void ReportRuns(const std::vector<Run>& runs) override {
        for (const Run& run : runs)
            std::cout << run.run_name.function_name << " " << run.run_name.args << ": " << run.report_label
                      << std::endl;
    }
};

}  // namespace

int main(int argc, char** argv) try {
    benchmark::Initialize(&argc, argv);
    if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
    RatioReporter reporter;
    return benchmark::RunSpecifiedBenchmarks(&reporter) > 0 ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
