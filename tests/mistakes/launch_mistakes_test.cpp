#include <atomic>
#include <thread>

#include "support/manual.hpp"

namespace {

/// Arguments for saxpy, which at the end of a test must be unchanged and still work.
struct Operands {
    Buffer<float> x{shared_context(), std::vector<float>(8, 1)}, y{shared_context(), std::vector<float>(8, 2)};

    void check_refusal(const std::string& message) const {
        check_against_manual(message);
        CHECK(y.to_vector() == std::vector<float>(8, 2));
        saxpy()(8, 3, x, y);
        CHECK(y.to_vector() == std::vector<float>(8, 5));
    }
};

const Program& mistaken_program() {
    static const Program program(shared_context(), R"(
        typedef struct { float3 position; float mass; } Body;
        kernel void count(int n, global int* o) { *o = n; }
        kernel void seed(ulong value) {}
        kernel void reduce(local float* scratch) { scratch[0] = 0; }
        kernel void move(global Body* bodies) {}
        kernel __attribute__((reqd_work_group_size(8, 1, 1))) void tile(int n) {})");
    return program;
}

}  // namespace

TEST_CASE_METHOD(Operands, "Too few arguments") {
    saxpy()(8, 0, x, y);
    check_refusal(MESSAGE_OF(ArgumentError, saxpy()(8, 3, x)));
}

TEST_CASE_METHOD(Operands, "Too many arguments") { check_refusal(MESSAGE_OF(ArgumentError, saxpy()(8, 3, x, y, 8))); }

TEST_CASE_METHOD(Operands, "An int or a double for a float") {
    saxpy()(8, 3, x, y);
    saxpy()(8, 0.5, x, y);
    CHECK(y.to_vector() == std::vector<float>(8, 5.5));
}

TEST_CASE("A size_t that does not fit an int") {
    std::vector<int> o(1);
    mistaken_program().kernel("count")(1, std::size_t{7}, out(o));
    check_against_manual(
        MESSAGE_OF(ArgumentError, mistaken_program().kernel("count")(1, std::size_t{3000000000}, out(o))));
    CHECK(o[0] == 7);
}

TEST_CASE_METHOD(Operands, "A buffer of the wrong element type") {
    check_refusal(MESSAGE_OF(ArgumentError, saxpy()(8, 3, Buffer<double>(shared_context(), 8), y)));
}

TEST_CASE_METHOD(Operands, "A range marked out for a pointer to const") {
    SKIP_UNLESS(!running_on("rusticl"), "rusticl gives no warnings, which would show a const that is lost");
    std::vector<float> host(8, 1);
    saxpy()(0, 3, in(host), y);
    check_refusal(MESSAGE_OF(ArgumentError, saxpy()(8, 3, out(host), y)));
    CHECK(host == std::vector<float>(8, 1));
}

TEST_CASE_METHOD(Operands, "A number for a buffer") {
    check_refusal(MESSAGE_OF(ArgumentError, saxpy()(8, 3, 0ULL, y)));
}

TEST_CASE_METHOD(Operands, "A buffer for a number") {
    check_refusal(MESSAGE_OF(ArgumentError, mistaken_program().kernel("seed")(1, y)));
}

TEST_CASE_METHOD(Operands, "A buffer for a local pointer") {
    check_refusal(MESSAGE_OF(ArgumentError, mistaken_program().kernel("reduce")(1, y)));
}

TEST_CASE_METHOD(Operands, "A global size that is no multiple of the local size") {
    check_refusal(MESSAGE_OF(ArgumentError, saxpy()(Launch(8).local(3), 3, x, y)));
}

TEST_CASE_METHOD(Operands, "A local size above the limit") {
    const std::string message = MESSAGE_OF(ArgumentError, saxpy()(Launch(65536).local(65536), 3, x, y));
    CHECK_NAMES(message, std::to_string(shared_context().device().max_work_group_size()));
    check_refusal(message);
}

TEST_CASE("A local size against reqd_work_group_size") {
    check_against_manual(MESSAGE_OF(ArgumentError, mistaken_program().kernel("tile")(Launch(8).local(4), 0)));
}

TEST_CASE("Too much local memory") {
    const Kernel reduce = mistaken_program().kernel("reduce");
    const auto available = static_cast<std::size_t>(shared_context().device().local_memory());
    const std::string message = MESSAGE_OF(ArgumentError, reduce(1, local<float>(1 << 28)));
    CHECK_NAMES(message, "needs 10737418", std::to_string(available));
    check_against_manual(message);
    CHECK_THROWS_AS(reduce(1, local<float>(available / 4 + 1)), ArgumentError);
    CHECK_NOTHROW(reduce.enqueue(1, local<float>(available / 8)).wait());
}

TEST_CASE("Empty input") {
    std::vector<float> none, untouched(2, 1);
    const Buffer<float> empty(shared_context(), none);
    saxpy()(none.size(), 3, in(none), inout(none));
    saxpy().enqueue(Launch(0, 4).local(2, 2), 3, empty, out(untouched)).wait();
    mistaken_program().kernel("reduce")(Launch(0).local(0), local<float>(0));
    empty.fill(1).wait();
    empty.copy_to(empty).wait();
    empty.write_async(none).wait();
    CHECK(empty.to_vector().empty());
    CHECK(empty.slice(0, 0).map().size() == 0);
    CHECK(untouched == std::vector<float>(2, 1));
}

TEST_CASE_METHOD(Operands, "A range past the end") {
    std::vector<float> host(5);
    CHECK_NAMES(MESSAGE_OF(ArgumentError, y.read(host, 4)), "a read of 5 elements at offset 4", "8 elements");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, x.copy_to(y, 1)), "a copy of 8 elements at offset 1");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, y.slice(2, SIZE_MAX)), "a slice of");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, y.fill(0, 9, 0)), "a fill of 0 elements at offset 9");
    CHECK_THROWS_AS(y.write_async(std::move(host), 4), ArgumentError);
    REQUIRE(host.size() == 5);  // NOLINT(bugprone-use-after-move): a refused transfer must not take it
    check_refusal(MESSAGE_OF(ArgumentError, y.write(host, 4)));
}

TEST_CASE("An allocation that is too large") {
    const std::string limit = std::to_string(shared_context().device().max_allocation());
    CHECK_NAMES(MESSAGE_OF(Error, Buffer<double>(shared_context(), SIZE_MAX / 4)), "more bytes than a size_t", limit);
    CHECK_NAMES(MESSAGE_OF(Error, Buffer<float>(shared_context(), static_cast<std::size_t>(-5))), "was that -5?");
    const std::string message = MESSAGE_OF(Error, Buffer<float>(shared_context(), std::size_t{1} << 50));
    CHECK_NAMES(message, limit);
    check_against_manual(message);
}

TEST_CASE_METHOD(Operands, "A buffer from another context") {
    check_refusal(MESSAGE_OF(ArgumentError, saxpy()(8, 3, Buffer<float>(Context(), 8), y)));
}

TEST_CASE("A temporary in an asynchronous copy") {
    const Context context;
    const Buffer<int> buffer(context, 100000);
    const UserEvent gate = context.make_user_event();
    std::vector<int> moved(50000, 2);
    const Transfer first = buffer.write_async(std::vector<int>(50000, 1), after(gate));
    (void)buffer.write_async(std::move(moved), 50000);
    const std::vector<int> successor(50000, -1);
    gate.complete();
    CHECK(buffer.slice(49999, 2).to_vector() == std::vector<int>{1, 2});
}

TEST_CASE("Structs that differ in size") {
    struct Body {
        float position[3], mass;
    };
    check_against_manual(
        MESSAGE_OF(ArgumentError, mistaken_program().kernel("move")(1, Buffer<Body>(shared_context(), 1))));
}

TEST_CASE("Threads that launch one kernel", "[threads]") {
    SKIP_UNLESS(!running_on("Oclgrind"), "Oclgrind is not thread-safe");
    const Buffer<float> x(shared_context(), std::vector<float>(8, 1));
    const Kernel& kernel = saxpy();
    std::vector<Buffer<float>> sums;
    std::vector<std::thread> threads;
    for (int id = 0; id < 4; ++id) {
        sums.emplace_back(shared_context(), std::vector<float>(8, 0));
        threads.emplace_back([&, id, y = sums.back()] {
            for (int i = 0; i < 200; ++i) kernel(8, id, x, y);
        });
    }
    for (std::thread& thread : threads) thread.join();
    for (std::size_t id = 0; id < 4; ++id) CHECK(sums[id].to_vector() == std::vector<float>(8, float(200 * id)));
}

TEST_CASE_METHOD(Operands, "A buffer that is destroyed while in use") {
    const auto temporary = [] { return Buffer<float>(shared_context(), std::vector<float>(8, 1)); };
    const Binding step = saxpy().bind(1, temporary(), y);
    const UserEvent gate = shared_context().make_user_event();
    saxpy()(Launch(8).after(gate), 10, temporary(), y);
    const Buffer<float> successor(shared_context(), std::vector<float>(8, -1));
    step(8);
    gate.complete();
    CHECK(y.to_vector() == std::vector<float>(8, 13));
}

TEST_CASE_METHOD(Operands, "A moved-from object") {
    const auto moved_from = [](auto object) {
        const auto taker = std::move(object);
        return object;  // NOLINT(bugprone-use-after-move): the point of the test
    };
    CHECK_NAMES(MESSAGE_OF(Error, moved_from(shared_context()).finish()), "Context", "moved from");
    CHECK_NAMES(MESSAGE_OF(Error, moved_from(shared_context().queue()).finish()), "Queue", "moved from");
    CHECK_NAMES(MESSAGE_OF(Error, moved_from(shared_context().device()).name()), "Device", "moved from");
    CHECK_NAMES(MESSAGE_OF(Error, moved_from(x.fill(1)).wait()), "Event", "moved from");
    CHECK_NAMES(MESSAGE_OF(Error, moved_from(mistaken_program()).kernel()), "Program", "moved from");
    CHECK_NAMES(MESSAGE_OF(Error, moved_from(saxpy())(8, 3, x, y)), "Kernel", "moved from");
    CHECK_NAMES(MESSAGE_OF(Error, moved_from(saxpy().bind())(8)), "Binding", "moved from");
    CHECK_NAMES(MESSAGE_OF(Error, saxpy()(8, 3, moved_from(x), y)), "'x'", "moved from");
    check_refusal(MESSAGE_OF(Error, moved_from(y).to_vector()));
}

TEST_CASE_METHOD(Operands, "A duration without profiling") { check_refusal(MESSAGE_OF(Error, x.fill(1).duration())); }

TEST_CASE("A command that waits on a failed event") {
    const Context context;
    const Buffer<float> x(context, std::vector<float>(8, 1)), y(context, std::vector<float>(8, 2));
    const Kernel kernel = kernel_from(saxpy_code, {}, context);
    const UserEvent early = context.make_user_event(), late = context.make_user_event();
    early.fail(CL_INVALID_VALUE);
    check_against_manual(MESSAGE_OF(Error, y.to_vector(after(early))));
    CHECK_THROWS_AS(kernel(Launch(8).after(early), 3, x, y), Error);

    kernel(Launch(8).after(late), 3, x, y);
    const Event follower = x.fill(1);
    late.fail(-77);
    CHECK_NAMES(MESSAGE_OF(Error, follower.wait()), "-77");
    CHECK(y.to_vector() == std::vector<float>(8, 2));

    const UserEvent unseen = context.make_user_event();
    kernel(Launch(8).after(unseen), 3, x, y);
    unseen.fail(-78);
    CHECK_NAMES(MESSAGE_OF(Error, y.to_vector()), "-78");
    CHECK(y.to_vector() == std::vector<float>(8, 2));
    std::vector<float> kept(8);
    CHECK_THROWS_AS(y.write_async(std::move(kept), after(early)), Error);
    CHECK(kept.size() == 8);  // NOLINT(bugprone-use-after-move): a refused transfer must not take it
}

TEST_CASE("Work that is pending when a context ends") {
    std::optional<Context> context(std::in_place);
    std::optional<Buffer<float>> y(std::in_place, *context, std::vector<float>(1 << 16, 1));
    cl_mem memory = y->native();
    clRetainMemObject(memory);
    cl_context native_context = context->native();
    clRetainContext(native_context);  // Intel's buffers do not keep it valid.
    cl_event done = nullptr;
    {
        const Event last = kernel_from(saxpy_code, {}, *context).enqueue(1 << 16, 1, *y, *y);
        done = last.native();
        clRetainEvent(done);
    }
    y.reset();
    context.reset();
    // rusticl updates an event's status a moment after its work has ended.
    cl_int status = CL_QUEUED;
    clGetEventInfo(done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
    if (!running_on("rusticl")) CHECK(status == CL_COMPLETE);
    CHECK((Buffer<float>::adopt(memory).to_vector() == std::vector<float>(1 << 16, 2)));
    clReleaseEvent(done);
    clReleaseContext(native_context);
}
