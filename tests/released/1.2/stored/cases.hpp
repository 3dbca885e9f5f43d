#pragma once

// The programs whose cache entries, tuning results and learnt shapes are in files/. The working directory must be
// 1.0/stored/sources/. 1.1/stored/write.cpp wrote them, given these cases and built against release 1.2. For its own
// cases it then wrote the same bytes as release 1.1 did, so those are not kept twice.

#include <string>
#include <vector>

#include "../../1.1/stored/cases.hpp"

namespace released_1_2 {

/// The text of clwrap's own <assert.h> is part of these keys.
inline std::vector<released_1_0::Case> cases() {
    const std::string code = "#include <assert.h>\nkernel void scale(global int* data, int factor) { assert(factor); }";
    return {{"assert", clwrap::Source(code), clwrap::BuildOptions()}};
}

}  // namespace released_1_2
