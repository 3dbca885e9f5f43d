// Solves A x = b on two queues, one for its own kernels and one for CLBlast's dot products. It needs no events:
//   conjugate_gradients [SIZE]
#include <clwrap/clwrap.hpp>
// clang-format off: after clwrap, which sets the OpenCL target
#include <clblast.h>
// clang-format on

#include <cmath>
#include <cstdio>

#include "command_line.hpp"
#include "kernels.hpp"

using Vector = clwrap::Buffer<float>;

static void dot(const clwrap::Queue& queue, const Vector& a, const Vector& b, const Vector& result) {
    const auto enqueue = [&](cl_command_queue native, cl_mem x, cl_mem y, cl_mem sum) {
        return clblast::Dot<float>(a.size(), sum, 0, x, 0, 1, y, 0, 1, &native);
    };
    queue.run_native("dot", enqueue, clwrap::in(a), clwrap::in(b), result);
}

int main(int argc, char** argv) try {
    const std::size_t n = number_argument(argc, argv, 1, 100'000, 1 << 26);
    // The right-hand side is made from a known solution.
    std::vector<float> solution(n), b(n);
    for (std::size_t i = 0; i < n; ++i) solution[i] = static_cast<float>(i * i % 13) - 6;
    for (std::size_t i = 0; i < n; ++i)
        b[i] = 2.5f * solution[i] - (i > 0 ? solution[i - 1] : 0) - (i + 1 < n ? solution[i + 1] : 0);

    const clwrap::Context context;
    const clwrap::Program program(context, kernels());
    const clwrap::Kernel apply_matrix = program.kernel("apply_matrix"), add_multiple = program.kernel("add_multiple"),
                         next_direction = program.kernel("next_direction");
    const clwrap::Queue dots = context.make_queue();
    const Vector x(context, n, 0.0f), r(context, b), p(context, b), ap(context, n), p_ap(context, 1);
    Vector r_r(context, 1), old_r_r(context, 1);

    dot(dots, r, r, r_r);
    int steps = 0;
    for (; steps < 100 && r_r.get(0, clwrap::on(dots)) > 1e-8f; ++steps) {
        apply_matrix(n, p, ap, n);
        dot(dots, p, ap, p_ap);
        add_multiple(n, -1, r_r, p_ap, ap, r);
        std::swap(r_r, old_r_r);
        dot(dots, r, r, r_r);
        add_multiple(n, 1, old_r_r, p_ap, p, x);  // It may run beside that dot product.
        next_direction(n, r_r, old_r_r, r, p);
    }

    const std::vector<float> found = x.to_vector();
    std::size_t wrong = 0;
    for (std::size_t i = 0; i < n; ++i) wrong += std::abs(found[i] - solution[i]) < 1e-3f ? 0U : 1U;
    std::printf("after %d steps, %zu of %zu unknowns are wrong\n", steps, wrong, n);
    return wrong == 0 ? 0 : 1;
} catch (const std::exception& error) {
    std::fprintf(stderr, "conjugate_gradients: %s\n", error.what());
    return 1;
}
