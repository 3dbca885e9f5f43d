#include "support/support.hpp"

namespace {

struct Link {
    const float* values;
};

void check_shared_memory(Svm kind) {
    const Context& context = shared_context();
    const bool offered = supports_svm(context.device(), kind);
    if (!offered)
        CHECK_NAMES(MESSAGE_OF(UnsupportedError, SvmVector<int>(context, 1, kind)), "shared virtual memory",
                    context.device().name());
    SKIP_UNLESS(offered, "no such shared virtual memory");
    SvmVector<float> x(context, 1024, kind), y(context, 1024, kind);
    std::iota(x.begin(), x.end(), 0.0f);
    saxpy()(1024, 2, x, y);
    saxpy().enqueue(1, 1, svm(x.data() + 32), svm(y.data() + 1)).wait();
    CHECK(y[1] == 34);
    CHECK(y[1023] == 2046);

    SvmVector<Link> link(context, 1, kind);
    link[0].values = x.data();
    kernel_from(
        "typedef struct { ulong values; } Link;\n"
        "kernel void follow(global const Link* link, global float* y) { *y = ((global float*)link->values)[5]; }")
        .enqueue(1, svm(link.data(), {x.data()}), y)
        .wait();
    CHECK(y[0] == 5);
    float host = 0;
    CHECK_NAMES(MESSAGE_OF(ArgumentError, saxpy()(1, 1, x, svm(&host))), "'y'", "SvmAllocator");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, saxpy()(1, 1, x, SvmVector<int>(context, 1, kind))), "'y'", "float", "int");
}

}  // namespace

TEST_CASE("coarse shared memory goes to kernels and back") { check_shared_memory(Svm::coarse); }

TEST_CASE("fine shared memory goes to kernels and back") { check_shared_memory(Svm::fine); }

TEST_CASE("one parameter takes shared memory and buffers by turns") {
    const Context& context = shared_context();
    SKIP_UNLESS(supports_svm(context.device()), "no such shared virtual memory");
    const Kernel kernel = kernel_from(saxpy_code);
    const SvmVector<float> shared(context, std::vector<float>(8, 1));
    const Buffer<float> plain(context, std::vector<float>(8, 10)), sum(context, std::vector<float>(8, 0));
    for (int round = 0; round < 2; ++round) {
        kernel(8, 1, shared, sum);
        kernel(8, 1, plain, sum);
        kernel(8, 1, plain, sum);
    }
    CHECK(sum.to_vector() == std::vector<float>(8, 42));
}

TEST_CASE("shared memory is not freed under a pending kernel") {
    const Context& context = shared_context();
    SKIP_UNLESS(supports_svm(context.device(), Svm::fine), "no fine-grained shared virtual memory");
    const std::size_t count = 1 << 20;
    const Buffer<float> y(context, std::vector<float>(count, 0));
    const UserEvent gate = context.make_user_event();
    {
        SvmVector<float> x(context, count, Svm::fine);
        std::fill(x.begin(), x.end(), 3.0f);
        saxpy()(Launch(count).after(gate), 1, x, y);
    }
    const SvmVector<float> successor(context, count, Svm::fine);
    gate.complete();
    CHECK((y.to_vector() == std::vector<float>(count, 3)));
}

TEST_CASE("vectors in a driver's memory are made from host ranges") {
    const Context& context = shared_context();
    const PinnedVector<int> pinned(context, counting(3)), listed(context, {5});
    CHECK(pinned.size() == 3);
    CHECK(pinned[2] == 2);
    CHECK(listed.size() == 1);
    CHECK(listed[0] == 5);
    SKIP_UNLESS(supports_svm(context.device()), "no such shared virtual memory");
    const SvmVector<int> shared(context, counting(3)), shared_listed(context, {5});
    CHECK(shared.size() == 3);
    CHECK(shared[2] == 2);
    CHECK(shared_listed.size() == 1);
    CHECK(shared_listed[0] == 5);
}
