#pragma once

// The programs whose cache entries and tuning results are in files/. The working directory must be sources/.

#include <clwrap/tune.hpp>
#include <filesystem>
#include <string>
#include <vector>

#include "released_kernels.hpp"

namespace released_1_0 {

struct Case {
    std::string name;
    clwrap::Source source;
    clwrap::BuildOptions options;
};

inline std::vector<Case> cases() {
    using clwrap::BuildOptions;
    using clwrap::Source;
    std::vector<Case> all;
    for (const std::string name : {"once", "guards", "crlf", "mark", "line", "plain_macro", "function_macro", "cycle",
                                   "reached_cycle", "typedefs"})
        all.push_back({name, Source::file(name + ".cl"), {}});
    const char* const code = "kernel void scale(global int* data, int factor) {}";
    all.push_back({"nested", Source::file("nested.cl"), BuildOptions().include_dir("system")});
    all.push_back({"embedded", released_kernels(), {}});
    all.push_back({"defines", code,
                   BuildOptions()
                       .define("BARE")
                       .define("INT", -3)
                       .define("BIG", 1ULL << 40)
                       .define("FLOAT", 0.1F)
                       .define("DOUBLE", 0.1)
                       .define("TRUTH", true)
                       .define("TEXT", "1 + 2")
                       .flag("-DFLAG=\"3 + 4\" -UBARE -cl-mad-enable")});
    all.push_back({"pieces", Source("#include \"memory.h\"") + Source::text("#define A 1", "named.cl") + code,
                   BuildOptions().header("memory.h", "#pragma once\n#define MEMORY 1\n")});
    all.push_back({"unchecked", code, BuildOptions().check_arguments(false)});
    return all;
}

inline clwrap::Kernel build(const Case& each, const clwrap::Context& context, const std::filesystem::path& folder) {
    return clwrap::Program(context, each.source, clwrap::BuildOptions(each.options).cache(folder)).kernel();
}

/// The test driver refuses the local size of 3, so the choice is the second candidate.
inline clwrap::Tuned tune(const Case& each, const clwrap::Context& context, const std::filesystem::path& folder) {
    return clwrap::Tuner(context, each.source, "scale", clwrap::BuildOptions(each.options).cache(folder))
        .define("TILE", {2})
        .local_sizes({3, 4})
        .remember(folder)
        .run(4, clwrap::Buffer<int>(context, {1, 2, 3, 4}), 1);
}

}  // namespace released_1_0
