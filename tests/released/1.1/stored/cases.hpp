#pragma once

// The programs whose cache entries, tuning results and learnt shapes are in files/: those of release 1.0, and a few
// that only release 1.1 could store. The working directory must be 1.0/stored/sources/.

#include <cstddef>
#include <string>
#include <vector>

#include "../../1.0/stored/cases.hpp"

namespace released_1_1 {

using released_1_0::build;
using released_1_0::Case;
using released_1_0::tune;

inline std::vector<Case> cases() {
    using clwrap::BuildOptions;
    using clwrap::Source;
    std::vector<Case> all = released_1_0::cases();
    const std::string code = "kernel void scale(global int* data, int factor) {}";
    for (const std::string name : {"utf16", "latin1"})
        all.push_back({name, Source::file("../../../1.1/stored/sources/" + name + ".cl"), {}});
    all.push_back({"one_embedded", released_kernels("nested.cl"), {}});
    all.push_back(
        {"quoted_macro",
         Source("#define TEXT(path) #path\n#define QUOTE(path) TEXT(path)\n#include QUOTE(DIR/leaf.h)\n" + code),
         BuildOptions().define("DIR", "lib")});
    all.push_back({"include_next", Source("#include <system.h>\n" + code),
                   BuildOptions().header("system.h", "#include_next <system.h>\n").include_dir("system")});
    // Its entries say that `data` points to a struct of 70,000 bytes, whose size does not fit in 16 bits.
    all.push_back(
        {"large_struct",
         Source("typedef struct { char bytes[70000]; } table;\nkernel void scale(global table* data, int factor) {}"),
         BuildOptions()});
    return all;
}

constexpr std::size_t large_struct_bytes = 70000;

/// The two launches for which a shape was learnt, in each case but "large_struct", which has only a cache entry. Both
/// settled on the local size 1 x 128: the first in one launch, the second with a tail.
inline clwrap::Launch even_launch() { return {1024, 1024}; }
inline clwrap::Launch odd_launch() { return {1031, 1031}; }

}  // namespace released_1_1
