// Programs that are right on the drivers at hand, and that went wrong on others. Each has the tag of the layer's
// behaviour that shows its fault.
#include <future>

#include "support/busy.hpp"
#include "support/watchdog.hpp"

namespace {

using Ints = std::vector<int>;

Kernel doubling(const Context& context) {
    return kernel_from("kernel void twice(global int* x) { x[get_global_id(0)] *= 2; }", {}, context);
}

Context context_that_stages() {
    const ScopedVariable staging("CLWRAP_STAGING", "force");
    return {};
}

}  // namespace

TEST_CASE("a launch on a buffer that is mapped for writing never sees the old data", "[mapping_copies]") {
    const Buffer<int> data(shared_context(), {1}), seen(shared_context(), {0});
    const Kernel copy = kernel_from("kernel void copy(global const int* x, global int* y) { *y = *x; }");
    const Mapping<int> mapping = data.map();
    mapping[0] = 5;
    bool is_refused = false;
    try {
        copy(1, data, seen);
    } catch (const Error&) {
        is_refused = true;
    }
    CHECK(seen.get(0) == (is_refused ? 0 : 5));
}

TEST_CASE("a read follows an asynchronous write and a launch on its queue", "[early_reads]") {
    const Context context = context_that_stages();
    const Kernel twice = doubling(context);
    const Buffer<int> data(context, 1 << 14);
    for (int round = 0; round < 20; ++round) {
        const Transfer written = data.write_async(Ints(data.size(), round));
        twice(data.size(), data);
        // Forced staging would take even this small read of clwrap's away from the queue.
        int first = 0;
        clEnqueueReadBuffer(context.queue().native(), data.native(), CL_TRUE, 0, sizeof first, &first, 0, nullptr,
                            nullptr);
        REQUIRE(first == 2 * round);
    }
}

TEST_CASE("a read follows a command of its queue that a user event holds up", "[early_reads]") {
    const Context context;
    const Buffer<int> data(context, {1}), earlier(context, {0});
    const UserEvent gate = context.make_user_event();
    earlier.fill(0, after(gate));
    doubling(context)(1, data);
    Ints host(1);
    const Transfer read = data.read_async(host);
    gate.complete();
    read.wait();
    CHECK(host[0] == 2);
}

TEST_CASE("a stream through three queues needs no two of them to progress at once", "[shared_queues]") {
    constexpr std::size_t chunk = 1 << 14, chunks = 8;
    const Context context = context_that_stages();
    const Kernel twice = doubling(context);
    const Queue up = context.make_queue(), work = context.make_queue(), down = context.make_queue();
    Ints input(chunk * chunks, 21), output(input.size());
    std::vector<Transfer> transfers;
    for (std::size_t i = 0; i < chunks; ++i) {
        const Buffer<int> data(context, chunk);
        transfers.push_back(data.write_async(span(&input[i * chunk], chunk), on(up)));
        twice(Launch(chunk).on(work), data);
        transfers.push_back(data.read_async(span(&output[i * chunk], chunk), on(down)));
    }
    context.finish();
    CHECK(std::count(output.begin(), output.end(), 42) == chunk * chunks);
}

TEST_CASE("a thread that is to end a user event may first make buffers", "[shared_queues]") {
    using Element = std::array<int, 3>;
    const Context context;
    const Queue queue = context.make_queue();
    const Buffer<int> cell(context, 1);
    const Buffer<Element> elements(context, 100);
    const bool fills = GENERATE(false, true);  // Such a fill makes a buffer of its own.
    for (int round = 0; round < 300; ++round) {
        std::future<UserEvent> gate = std::async(std::launch::async, [&] {
            UserEvent made = context.make_user_event();
            cell.fill(round, on(queue).after(made));
            queue.flush();
            return made;
        });
        while (gate.wait_for(std::chrono::seconds(0)) != std::future_status::ready) {
            if (fills) {
                elements.fill({1, 2, 3});
            } else {
                const Buffer<int> made(context, 4, 1);
            }
        }
        gate.get().complete();
        REQUIRE(cell.get(0) == round);
    }
}

TEST_CASE("a write follows a read into the same host memory", "[early_writes]") {
    const Context context;
    const Queue queue = GENERATE(false, true) ? context.make_queue() : context.queue();
    const Buffer<int> data(context, {0, 0}), copy(context, {0, 0});
    Ints host(2);
    slow_kernel(context)(1, data);
    const Transfer down = data.read_async(host), up = copy.write_async(host, on(queue));
    CHECK(copy.get(0) == 42);
}

TEST_CASE("another queue sees what a blocking write has written", "[early_returns]") {
    const Context context;
    const Queue other = context.make_queue();
    const Buffer<int> data(context, 1);
    for (int round = 0; round < 20; ++round) {
        data.set(0, round);
        REQUIRE(data.get(0, on(other)) == round);
    }
}

TEST_CASE("callbacks may enqueue and drop memory, whichever call of the driver's runs them", "[callbacks_in_calls]") {
    const Watchdog watchdog("a callback inside a call of the driver's");
    const Context context;
    const Kernel twice = doubling(context);
    const Buffer<int> data(context, 1 << 16, 0), count(context, {1});
    std::atomic<int> called{0};
    const auto upload_and_launch = [&] {
        const Event owns_its_vector = data.write_async(Ints{0});
        twice(data.size(), data);
    };
    constexpr int rounds = 6, callbacks = 5;
    for (int round = 1; round <= rounds; ++round) {
        const UserEvent start = context.make_user_event();
        for (int i = 0; i < 10 * callbacks; ++i) {
            start.on_complete([&, i] {
                upload_and_launch();
                if (i < callbacks) twice(1, count);
                ++called;
            });
        }
        start.complete();
        for (int i = 0; i < 10; ++i) upload_and_launch();
        while (called < round * 10 * callbacks) std::this_thread::yield();
    }
    CHECK(count.get(0) == 1 << (rounds * callbacks));
}

TEST_CASE("a callback may drop the last owner of its queue", "[released_queues]") {
    std::promise<void> dropped;
    {
        const Context context;
        std::shared_ptr<Queue> queue(new Queue(context.make_queue()), [&](const Queue* last) {
            delete last;
            dropped.set_value();
        });
        const Event done = writes_seven_slowly(context).enqueue(Launch(1).on(*queue), Buffer<cl_uint>(context, 1));
        done.on_complete([queue]() mutable { queue.reset(); });
    }
    CHECK(dropped.get_future().wait_for(std::chrono::minutes(1)) == std::future_status::ready);
    // Whatever still holds the queue lets go just after the callback.
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
}

TEST_CASE("dropped memory and events may outlive their queue", "[released_queues]") {
    const Context context;
    const Event filled = Buffer<int>(context, 1).fill(0, on(context.make_queue()));
    {
        const Queue queue = context.make_queue(QueueOptions().manual_order());
        const PinnedVector<int> dropped_meanwhile(context, 1);
        writes_seven_slowly(context)(Launch(1).on(queue), Buffer<cl_uint>(context, 1));
    }
    // A context lets go of idle queues when it makes another, and of memory when it allocates.
    for (int i = 0; i < 20; ++i) {
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
        context.make_queue();
    }
    CHECK(PinnedVector<int>(context, 1, 7)[0] == 7);
    filled.wait();
    CHECK(filled.info<cl_int>(CL_EVENT_COMMAND_EXECUTION_STATUS) == CL_COMPLETE);
}

TEST_CASE("two devices may write to neighbouring slices", "[device_copies]") {
    const Context context(Platform::of(shared_context().device()).devices());
    REQUIRE(context.devices().size() == 2);
    const Queue first = context.make_queue(context.devices()[0]), second = context.make_queue(context.devices()[1]);
    const Kernel twice = doubling(context);
    const bool launches = GENERATE(false, true);
    const std::size_t half = launches ? 1024 : 1001;
    const Buffer<int> data(context, 2 * half, 1), left = data.slice(0, half), right = data.slice(half, half);
    context.finish();
    const UserEvent both = context.make_user_event();
    if (launches) {
        twice(Launch(half).on(first).after(both), left);
        twice(Launch(half).on(second).after(both), right);
    } else {
        left.fill(2, on(first).after(both));
        right.fill(2, on(second).after(both));
    }
    both.complete();
    context.finish();
    const Ints found = data.to_vector();
    CHECK(static_cast<std::size_t>(std::count(found.begin(), found.end(), 2)) == 2 * half);
}

TEST_CASE("fills with elements of 12 bytes keep their values while the device is behind", "[needs_flush]") {
    using Element = std::array<int, 3>;
    const Context context;
    std::vector<Buffer<Element>> buffers;
    while (buffers.size() < 8) buffers.emplace_back(context, 100);
    int value = 0;
    for (const Buffer<Element>& buffer : buffers) buffer.fill({value++, -1, -2});
    value = 0;
    for (const Buffer<Element>& buffer : buffers) CHECK(buffer.get(99)[0] == value++);
}

TEST_CASE("polls, callbacks and other queues need no flush", "[needs_flush]") {
    const Context context;
    const Buffer<int> data(context, 1);
    for (const Event filled = data.fill(1); !filled.is_complete();) std::this_thread::yield();
    std::promise<void> called;
    data.fill(2).on_complete([&] { called.set_value(); });
    called.get_future().wait();
    data.fill(3);
    CHECK(data.get(0, on(context.make_queue())) == 3);
}
