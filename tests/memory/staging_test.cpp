// Transfers through pinned memory on the copying threads. CLWRAP_STAGING=force has every blocking transfer go that way,
// in pieces of at most 16 KiB.
#include <atomic>
#include <chrono>
#include <list>
#include <thread>

#include "support/busy.hpp"
#include "support/random_program.hpp"

#ifdef __linux__
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
#endif

namespace {

Context staging_context(const ContextOptions& options = {}) {
    const ScopedVariable force("CLWRAP_STAGING", "force");
    return Context(shared_context().device(), options);
}

const Context& shared_staging_context() {
    static const Context context = staging_context();
    return context;
}

std::vector<unsigned char> random_bytes(std::mt19937& random, std::size_t count) {
    std::vector<unsigned char> bytes(count);
    for (unsigned char& byte : bytes) byte = static_cast<unsigned char>(random());
    return bytes;
}

/// A random part of a grid, and pitched host memory for it.
struct PitchedPart {
    PitchedPart(std::mt19937& random, const std::array<std::size_t, 3>& grid, std::size_t element_size, bool odd_slices)
        : whole(grid), element(element_size) {
        for (std::size_t axis = 0; axis < 3; ++axis) {
            origin[axis] = random() % 2 == 0 ? 0 : random() % whole[axis];
            size[axis] = whole[axis] - origin[axis];
            if (random() % 2 == 0) size[axis] -= random() % size[axis];
        }
        row_bytes = (size[0] + random() % 3) * element;
        slice_bytes = row_bytes * (size[1] + random() % 2) + (odd_slices ? element : 0);
        host = random_bytes(random, slice_bytes * size[2]);
    }

    Block of(const Block& all, std::size_t dimensions) const {
        if (dimensions == 1) return all.part({origin[0]}, {size[0]});
        if (dimensions == 2) return all.part({origin[0], origin[1]}, {size[0], size[1]});
        return all.part({origin[0], origin[1], origin[2]}, {size[0], size[1], size[2]});
    }

    /// Does to `model`, which has the grid's bytes, or to `rows`, what a write or a read should.
    void act_out(std::vector<unsigned char>& model, std::vector<unsigned char>& rows, bool writing) const {
        for (std::size_t z = 0; z < size[2]; ++z) {
            for (std::size_t y = 0; y < size[1]; ++y) {
                unsigned char* const on_host = &rows[z * slice_bytes + y * row_bytes];
                unsigned char* const on_device =
                    &model[(((origin[2] + z) * whole[1] + origin[1] + y) * whole[0] + origin[0]) * element];
                std::copy_n(writing ? on_host : on_device, size[0] * element, writing ? on_device : on_host);
            }
        }
    }

    std::array<std::size_t, 3> whole, origin{}, size{};
    std::size_t element, row_bytes = 0, slice_bytes = 0;
    std::vector<unsigned char> host;
};

/// Reads and writes random parts of `memory`, a buffer or an image, and compares with a model. Gaps must stay as they
/// are.
template <class Memory>
void check_staged_parts(const Memory& memory, const Block& all, const std::array<std::size_t, 3>& grid,
                        std::size_t dimensions, std::size_t element) {
    std::mt19937 random(7);
    std::vector<unsigned char> model = random_bytes(random, grid[0] * grid[1] * grid[2] * element);
    memory.write_block(pitched(model, grid[0] * element), all);
    for (int round = 0; round < 24; ++round) {
        INFO("round " << round << " of " << grid[0] << " x " << grid[1] << " x " << grid[2]);
        const bool writing = round % 2 == 0, blocking = round % 4 < 2;
        PitchedPart part(random, grid, element, round % 3 == 0);
        std::vector<unsigned char> expected = part.host;
        part.act_out(model, expected, writing);
        const auto rows = pitched(part.host, part.row_bytes, part.slice_bytes);
        const Block block = part.of(all, dimensions);
        if (blocking) {
            writing ? memory.write_block(rows, block) : memory.read_block(rows, block);
        } else {
            (writing ? memory.write_block_async(rows, block) : memory.read_block_async(rows, block)).wait();
        }
        CHECK((part.host == expected));
    }
    std::vector<unsigned char> found(model.size());
    memory.read_block(pitched(found, grid[0] * element), all);
    CHECK((found == model));
}

#ifdef __linux__
std::vector<fs::path> threads_of_process() {
    return {fs::directory_iterator("/proc/self/task"), fs::directory_iterator()};
}
#endif

}  // namespace

TEST_CASE("staged ranges of any size and offset hold the right bytes", "[threads]") {
    std::mt19937 random(4);
    std::vector<unsigned char> model = random_bytes(random, 200000);
    const Buffer<unsigned char> whole(shared_staging_context(), model);
    const Buffer<unsigned char> buffer = whole.slice(3, model.size() - 3);
    // From less than one share to more than the largest ring. How they are cut depends on how far the ring has grown.
    for (const std::size_t size : {1U, 2U, 100U, 101U, 256U, 257U, 1000U, 4099U, 16384U, 65536U, 65537U, 150001U}) {
        for (const bool blocking : {true, false}) {
            INFO(size << " bytes, blocking: " << blocking);
            std::size_t offset = random() % (buffer.size() - size);
            const std::vector<unsigned char> values = random_bytes(random, size);
            blocking ? buffer.write(values, offset) : buffer.write_async(values, offset).wait();
            std::copy(values.begin(), values.end(), &model[3 + offset]);

            offset = random() % (buffer.size() - size);
            std::vector<unsigned char> found(size + 2, 9), expected = found;
            std::copy_n(&model[3 + offset], size, &expected[1]);
            const span inner(&found[1], size);
            blocking ? buffer.read(inner, offset) : buffer.read_async(inner, offset).wait();
            CHECK((found == expected));
        }
    }
    CHECK((whole.to_vector() == model));
}

TEST_CASE("staged blocks and pitched frames hold the right bytes", "[threads]") {
    // Pieces are several slices, several rows, and parts of a row.
    for (const std::array<std::size_t, 3>& grid : {std::array<std::size_t, 3>{5, 4, 300}, {70, 90, 3}, {5000, 3, 2}}) {
        const Buffer<int> buffer(shared_staging_context(), grid[0] * grid[1] * grid[2]);
        check_staged_parts(buffer, Block::grid(grid[0], grid[1], grid[2]), grid, 3, sizeof(int));
    }
}

TEST_CASE("staged images of every kind hold the right pixels", "[threads]") {
    const Context& context = shared_staging_context();
    SKIP_UNLESS(context.device().supports_images(), "the device has no images");
    const auto check = [&](const ImageShape& shape, const std::array<std::size_t, 3>& grid, std::size_t dimensions) {
        const Image<cl_uint4> image(context, shape);
        check_staged_parts(image, image.block(), grid, dimensions, sizeof(cl_uint4));
    };
    check({2000}, {2000, 1, 1}, 1);
    check({90, 70}, {90, 70, 1}, 2);
    check({6, 5, 120}, {6, 5, 120}, 3);
    check(ImageShape::array(90, 40), {90, 40, 1}, 2);
    check(ImageShape::array(40, 30, 4), {40, 30, 4}, 3);
}

TEST_CASE("a staged transfer follows commands that clwrap cannot see", "[threads]") {
    const Context& context = shared_staging_context();
    const Queue queue = context.make_queue();
    const Kernel slow = slow_kernel(context);
    std::vector<int> values = counting(50000), found(values.size());
    const Buffer<int> from(context, values), to(context, values.size());
    slow(Launch(1).on(queue), from);
    REQUIRE(clEnqueueReadBuffer(queue.native(), from.native(), CL_FALSE, 0, from.size_bytes(), found.data(), 0, nullptr,
                                nullptr) == CL_SUCCESS);
    to.write(found, on(queue));
    values[0] = 42;
    CHECK((to.to_vector() == values));
}

TEST_CASE("staged transfers on an out-of-order queue follow events and barriers", "[threads]") {
    const Context& context = shared_staging_context();
    SKIP_UNLESS(offers_out_of_order(context.device()), "the device has no out-of-order queues");
    const Queue queue = context.make_queue(QueueOptions().out_of_order().manual_order());
    const Kernel slow = slow_kernel(context);
    std::vector<int> expected = counting(30000), found(expected.size());
    const Buffer<int> a(context, expected), b(context, expected.size());
    expected[0] = 42;
    const Event launch = slow.enqueue(Launch(1).on(queue), a);
    const Transfer read = a.read_async(found, on(queue).after(launch));
    queue.barrier();
    SECTION("a read behind the barrier") { CHECK((a.to_vector(on(queue)) == expected)); }
    SECTION("a write after the event") {
        b.write(found, on(queue).after(read));
        CHECK((b.to_vector(on(queue)) == expected));
    }
}

TEST_CASE("a user event that fails spares the transfers before it, and stops those behind it", "[threads]") {
    const Context context = staging_context();
    const Queue queue = context.make_queue();
    const std::vector<int> first = counting(60000), second(first.size(), -1);
    const Buffer<int> buffer(context, first.size(), 0), busy(context, 2, 0);
    const UserEvent gate = context.make_user_event();
    slow_kernel(context)(Launch(1).on(queue), busy);
    const Transfer before = buffer.write_async(first, on(queue));
    const Transfer behind = buffer.write_async(second, on(queue).after(gate));
    gate.fail(CL_INVALID_VALUE);
    before.wait();
    CHECK_THROWS_AS(behind.wait(), Error);
    CHECK((buffer.to_vector() == first));
}

TEST_CASE("random programs on several queues give the same with staging", "[threads]") {
    const Context& context = shared_staging_context();
    const Kernel scale = kernel_from("kernel void scale(global int* data, int factor) { size_t i = get_global_id(0); "
                                     "data[i] = (uint)data[i] * factor; }",
                                     {}, context);
    const bool unordered = offers_out_of_order(context.device());
    for (unsigned seed = 0; seed < 4; ++seed) {
        INFO("seed " << seed);
        const std::vector<Queue> queues{context.queue(), context.make_queue(),
                                        context.make_queue(QueueOptions().out_of_order(unordered && seed % 2 == 0))};
        CHECK(RandomProgram(scale, {}, queues, seed).run(repetitions(200)));
    }
}

TEST_CASE("more threads than lanes transfer at once", "[threads]") {
    SKIP_UNLESS(!running_on("Oclgrind"), "Oclgrind is not thread-safe");
    const Context context = staging_context();
    std::atomic<int> wrong{0};
    std::list<std::thread> threads;
    for (int number = 0; number < 6; ++number) {
        threads.emplace_back([&, number] {
            const Order order = on(number < 3 ? context.queue() : context.make_queue());
            const Buffer<int> buffer(context, 30000);
            std::vector<int> found(buffer.size());
            for (int round = 0; round < 12; ++round) {
                const std::vector<int> values = counting(buffer.size(), number * 1000 + round);
                const Transfer write = buffer.write_async(values, order);
                round % 2 == 0 ? buffer.read(found, order) : buffer.read_async(found, order).wait();
                if (found != values) ++wrong;
                buffer.write(found, order);
            }
        });
    }
    for (std::thread& thread : threads) thread.join();
    CHECK(wrong == 0);
}

TEST_CASE("the profile times a staged transfer as one command", "[threads]") {
    const Context context = staging_context(ContextOptions().collect_profile());
    std::vector<int> values(50000);
    const Buffer<int> buffer(context, values.size());
    buffer.write(values);
    buffer.read(values);
    std::string rows;
    for (const ProfileRow& row : context.profile().rows)
        rows += std::to_string(row.count) + " " + row.name + " of " + std::to_string(row.bytes) + ";";
    CHECK_NAMES(rows, "1 write of 200000;", "1 read of 200000;");
}

// On a discrete GPU that is enough for staging to set itself up, and for its pinned memory to reach its full size.
TEST_CASE("two GiB of transfers under the usual settings hold the right bytes") {
    SKIP_UNLESS(!running_on("Oclgrind") && !under_checker(), "too slow where every byte is followed");
    const ScopedVariable usual("CLWRAP_STAGING", "on");
    const Context context(shared_context().device());
    const std::vector<int> values = counting(6 << 20);
    const Buffer<int> buffer(context, values.size());
    std::vector<int> found(values.size());
    for (std::size_t round = 0; round < 48; ++round) {
        CAPTURE(round);
        const span<const int> sent(&values[round], values.size() - 101 * round);
        const span<int> back(&found[3 * round], sent.size());
        round % 2 == 0 ? buffer.write(sent) : buffer.write_async(sent).wait();
        round % 4 < 2 ? buffer.read(back) : buffer.read_async(back).wait();
        REQUIRE(std::equal(sent.begin(), sent.end(), back.begin()));
    }
}

TEST_CASE("CLWRAP_STAGING takes on, off and force, and the option can turn it off") {
    const bool is_on = GENERATE(false, true);
    std::ostringstream log;
    Buffer<int>(staging_context(ContextOptions().staging(is_on).log(log, LogLevel::debug)), 100).write(counting(100));
    CHECK(holds(log.str(), "transfers are staged") == is_on);
    const ScopedVariable wrong("CLWRAP_STAGING", "always");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, Context()), "CLWRAP_STAGING", "'always'", "off", "force");
}

#ifdef __linux__

TEST_CASE("copying threads start at first need, sleep when idle, and end with their context", "[threads][unchecked]") {
    SKIP_UNLESS(running_on("Portable"), "other drivers start and end threads of their own");
    Buffer<int>(shared_context(), 1).set(0, 1);
    const std::vector<fs::path> before = threads_of_process();
    const auto new_sleepers = [&] {
        int count = 0;
        for (const fs::path& thread : threads_of_process()) {
            std::string call;
            std::ifstream(thread / "syscall") >> call;
            if (call == std::to_string(SYS_futex) && std::count(before.begin(), before.end(), thread) == 0) ++count;
        }
        return count;
    };
    const auto comes_true = [](const auto& condition) {
        for (int i = 0; i < 10000 && !condition(); ++i) std::this_thread::sleep_for(std::chrono::milliseconds(1));
        return condition();
    };
    {
        const Buffer<int> buffer(staging_context(), 10000);
        CHECK(threads_of_process() == before);
        buffer.write(counting(buffer.size()));
        CHECK(threads_of_process().size() == before.size() + 3);
        CHECK(comes_true([&] { return new_sleepers() == 3; }));
        CHECK(buffer.get(9999) == 9999);
    }
    CHECK(comes_true([&] { return threads_of_process() == before; }));
}

TEST_CASE("the child of a fork can drop a context that has copying threads", "[threads]") {
    SKIP_UNLESS(running_on("Portable"), "other drivers cannot release anything in a forked child");
    std::optional<Buffer<int>> buffer(std::in_place, staging_context(), 10000);
    buffer->write(counting(10000));
    std::fflush(nullptr);
    const pid_t child = fork();
    if (child == 0) {
        alarm(20);
        buffer.reset();
        _exit(0);
    }
    int status = -1;
    waitpid(child, &status, 0);
    CHECK(status == 0);
    CHECK((buffer->to_vector() == counting(10000)));
}

#endif
