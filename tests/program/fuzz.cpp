// One libFuzzer target for each parser; CLWRAP_FUZZ_PROPERTY names it. tests/run.sh --fuzz builds and runs them.
#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "program/parser_properties.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    if (const char* broken = properties::CLWRAP_FUZZ_PROPERTY({reinterpret_cast<const char*>(data), size})) {
        std::fprintf(stderr, "%s\n", broken);
        std::abort();
    }
    return 0;
}
