// PoCL keeps the private arrays of a whole work-group on one stack, so no group that clwrap picks may be too large.
#include "support/support.hpp"

namespace {

Kernel histogram_kernel(const std::string& length, const BuildOptions& options = {}) {
    return kernel_from(R"(
        kernel void count(global int* out, int n, int step) {
            int i = get_global_id(0), h[)" +
                           length + R"(];
            if (i >= n) return;
            for (int k = 0; k < 4; ++k) h[k * step] = i + k;
            out[i] = h[i % 4 * step];
        })",
                       options);
}

bool counts_are_right(const Buffer<int>& out) {
    const std::vector<int> found = out.to_vector();
    for (std::size_t i = 0; i < found.size(); ++i) {
        if (found[i] != static_cast<int>(i + i % 4)) return false;
    }
    return true;
}

}  // namespace

TEST_CASE("a kernel with a large private array runs wherever it does in the driver's own groups") {
    SKIP_UNLESS(!running_on("Oclgrind") && !running_on("rusticl") && !under_checker(),
                "it takes too long to interpret, compile or rehearse");
    SECTION("on a prime size") {
        const Buffer<int> out(shared_context(), 100'003);
        histogram_kernel("512")(out.size(), out, out.size(), 100);
        CHECK(counts_are_right(out));
    }
    SECTION("rounded up, and for as many launches as self-tuning needs") {
        const Buffer<int> out(shared_context(), 10'007);
        const Kernel count = GENERATE(false, true)
                                 ? histogram_kernel("16384")
                                 : histogram_kernel("sizeof(int16) * ROWS", BuildOptions().define("ROWS", 256));
        count(Launch(out.size()).round_up(), out, out.size(), 4000);
        CHECK(counts_are_right(out));
        for (int i = 0; i < 400; ++i) count(out.size(), out, out.size(), 4000);
        CHECK(counts_are_right(out));
    }
}
