// Memory that goes, or is handed to other code, while commands may still use it.
#include <future>
#include <thread>

#include "support/busy.hpp"

namespace {

Kernel adds_one(const Context& context) {
    return kernel_from("kernel void add_one(global int* x) { x[get_global_id(0)] += 1; }", {}, context);
}

std::size_t ints_in_alignment(const Context& context) {
    return std::max<std::size_t>(8, context.device().slice_alignment() / sizeof(int));
}

}  // namespace

TEST_CASE("a window slides over a buffer, however many of its slices are alive") {
    const Context& context = shared_context();
    const Kernel add_one = adds_one(context);
    const std::size_t unit = ints_in_alignment(context), alive = GENERATE(1U, 8U, 200U);
    const auto steps = static_cast<std::size_t>(repetitions(running_on("Oclgrind") ? 100 : 600));
    std::vector<int> model((steps + 3) * unit);
    const Buffer<int> whole(context, model), other(context, model.size());
    std::vector<Buffer<int>> windows(alive);
    for (std::size_t step = 0; step < steps; ++step) {
        windows[step % alive] = whole.slice(step * unit, 3 * unit);
        add_one(Launch(2 * unit).local(8), windows[step % alive]);
        for (std::size_t i = 0; i < 2 * unit; ++i) ++model[step * unit + i];
        if (step % 3 == 0) whole.copy_to(other);
    }
    windows.clear();
    CHECK((whole.to_vector() == model));
}

TEST_CASE("a temporary takes the memory of an earlier one", "[unchecked]") {
    const Context context;
    const Kernel add_one = adds_one(context);
    for (int round = 0; round < 10; ++round) {
        const Buffer<int> temporary(context, 1000);
        temporary.fill(round);
        add_one(1000, temporary);
        CHECK((temporary.to_vector() == std::vector<int>(1000, round + 1)));
    }
    CHECK(BufferPool::of(context).statistics().hits == 8);
    const Buffer<int> last(context, 1000);
    CHECK(last.info<cl_mem>(CL_MEM_ASSOCIATED_MEMOBJECT) == nullptr);
    CHECK(last.info<std::size_t>(CL_MEM_SIZE) == 4000);
}

TEST_CASE("temporaries on several queues keep their own data") {
    const Context context;
    const Kernel add_one = adds_one(context);
    const Queue queues[] = {context.queue(), context.make_queue(), context.make_queue(QueueOptions().manual_order())};
    const int rounds = repetitions(300);
    std::vector<Buffer<int>> results;
    results.reserve(static_cast<std::size_t>(rounds));
    for (int round = 0; round < rounds; ++round) {
        const Queue& queue = queues[round % 3];
        const Buffer<int> temporary(context, 64);
        temporary.fill(round, on(queue));
        add_one(Launch(64).on(queue), temporary);
        temporary.slice(63, 1).copy_to(results.emplace_back(context, 1), on(queue));
    }
    context.finish();
    std::vector<int> found(results.size());
    std::transform(results.begin(), results.end(), found.begin(), [](const Buffer<int>& each) { return each.get(0); });
    CHECK(found == counting(found.size(), 1));
}

TEST_CASE("other code can slice a buffer's handle, and wrap it after the buffer has gone") {
    const Context context(ContextOptions().guard_zones(GENERATE(false, true)));
    const Kernel add_one = adds_one(context);
    const std::size_t unit = ints_in_alignment(context);
    Buffer<int> buffer(context, counting(3 * unit));
    Buffer<int> tail = buffer.slice(2 * unit, unit);
    add_one(unit, tail);

    const cl_buffer_region region{2 * unit * sizeof(int), unit * sizeof(int)};
    cl_int code = CL_SUCCESS;
    cl_mem theirs = clCreateSubBuffer(buffer.native(), 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &code);
    REQUIRE(code == CL_SUCCESS);
    add_one(unit, tail);
    const std::vector<int> expected = counting(unit, static_cast<int>(2 * unit + 2));
    CHECK((Buffer<int>::adopt(theirs).to_vector() == expected));

    const bool keeps_slice = GENERATE(false, true);
    cl_mem kept = keeps_slice ? tail.native() : buffer.native();
    REQUIRE(clRetainMemObject(kept) == CL_SUCCESS);
    buffer = tail = {};
    const Buffer<int> wrapped = Buffer<int>::adopt(kept);
    const Buffer<int> wrapped_tail = wrapped.slice(wrapped.size() - unit, unit);
    add_one(unit, wrapped_tail);
    CHECK(wrapped_tail.get(0) == expected[0] + 1);
}

TEST_CASE("a sub-buffer can be wrapped after its parent has been released") {
    const Context& context = shared_context();
    const std::size_t unit = ints_in_alignment(context);
    std::vector<int> values = counting(2 * unit);
    cl_mem parent = clCreateBuffer(context.native(), CL_MEM_COPY_HOST_PTR, 8 * unit, values.data(), nullptr);
    const cl_buffer_region region{4 * unit, 4 * unit};
    cl_mem part = clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr);
    clReleaseMemObject(parent);
    const Buffer<int> wrapped = Buffer<int>::adopt(part);
    adds_one(context)(unit, wrapped);
    CHECK(wrapped.slice(1, 1).get(0) == values[unit + 1] + 1);
}

TEST_CASE("a borrowed buffer that goes in a callback waits for its commands") {
    SKIP_UNLESS(!under_wine(), "no callbacks");
    // Static, so that a failure here is not a write to freed memory too.
    alignas(4096) static cl_uint host[1024];
    host[0] = 0;
    const Context context;
    const Kernel slow = writes_seven_slowly(context);
    const Buffer<int> unrelated(context, 1);
    const auto borrowed = std::make_shared<Buffer<cl_uint>>(Buffer<cl_uint>::borrow(context, host));
    const auto seen = std::make_shared<std::promise<cl_uint>>();
    const UserEvent gate = context.make_user_event();
    unrelated.fill(0, after(gate)).on_complete([borrowed, seen] {
        *borrowed = {};
        seen->set_value(host[0]);
    });
    slow(1, *borrowed);
    gate.complete();
    context.finish();
    std::future<cl_uint> result = seen->get_future();
    REQUIRE(result.wait_for(std::chrono::seconds(60)) == std::future_status::ready);
    CHECK(result.get() == 7);
}

TEST_CASE("a mapping of an image shows its own pixels") {
    const Context& context = shared_context();
    SKIP_UNLESS(context.device().supports_images(), "no images");
    const Image<int> layers(context, ImageShape::array(8, 4), counting(32));
    CHECK(layers.map(MapMode::read)(3, 2) == 19);
    CHECK(layers.map(layers.block().part({0, 2}, {8, 1}), MapMode::read)(3, 0) == 19);
    CHECK(layers.map(layers.block().part({2, 1}, {4, 2}), MapMode::read)(1, 1) == 19);
    layers.map(layers.block().part({2, 1}, {4, 2}))(1, 1) = -1;
    CHECK(layers.to_vector()[19] == -1);

    const Buffer<int> buffer(context, counting(32));
    const auto image = Image<int>::on_buffer(buffer);
    CHECK(image.map(MapMode::read)(19) == 19);
    CHECK(image.map(image.block().part({16}, {8}), MapMode::read)(3) == 19);
    image.map(image.block().part({16}, {8}))(3) = -1;
    CHECK(buffer.get(19) == -1);
}
