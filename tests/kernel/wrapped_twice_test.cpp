#include <thread>

#include "support/support.hpp"

TEST_CASE("threads launch two wrappers of one native kernel, each with its own arguments") {
    SKIP_UNLESS(!running_on("Oclgrind"), "only one thread may use Oclgrind");
    const int rounds = repetitions(4000);
    const Context& context = shared_context();
    const Program program(context, "kernel void add(global int* sum, int step) { *sum += step; }");
    const Kernel original = program.kernel();
    const auto add_up = [&](const Kernel& add, const Buffer<int>& sum, int step) {
        const Queue queue = context.make_queue();
        for (int i = 0; i < rounds; ++i) add(Launch(1).on(queue), sum, step);
        queue.finish();
    };
    const Buffer<int> ones(context, {0}), tens(context, {0}), hundreds(context, {0});
    std::thread first(add_up, Kernel::retain(original.native()), ones, 1);
    std::thread second(add_up, Kernel::retain(original.native()), tens, 10);
    add_up(original, hundreds, 100);
    first.join();
    second.join();
    CHECK(ones.to_vector()[0] == rounds);
    CHECK(tens.to_vector()[0] == 10 * rounds);
    CHECK(hundreds.to_vector()[0] == 100 * rounds);
}

// Intel's CPU runtime no longer accepts the handle of a program that only its kernels keep alive.
TEST_CASE("a native kernel can be wrapped after its program has gone") {
    const Kernel original = kernel_from("kernel void put(global int* result) { *result = 7; }");
    std::vector<int> result(1);
    Kernel::retain(original.native())(1, out(result));
    CHECK(result[0] == 7);
}
