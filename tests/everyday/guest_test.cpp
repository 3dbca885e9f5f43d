#include <memory>

#include "support/support.hpp"

namespace {

/// An application's own context and queue. The queue is made by the call that every version of OpenCL has.
struct Application {
    explicit Application(cl_command_queue_properties properties = 0) {
        cl_device_id device = shared_context().device().native();
        context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
        queue = clCreateCommandQueue(context, device, properties, nullptr);
#pragma GCC diagnostic pop
        REQUIRE(queue != nullptr);
    }
    Application(const Application&) = delete;
    Application& operator=(const Application&) = delete;
    ~Application() {
        clReleaseCommandQueue(queue);
        clReleaseContext(context);
    }

    cl_context context;
    cl_command_queue queue;
};

/// A container that shows when it has gone.
struct WatchedVector : std::vector<int> {
    std::shared_ptr<int> alive = std::make_shared<int>();
};

const char* const add_code = "kernel void add(global int* x, int amount) { x[get_global_id(0)] += amount; }";

}  // namespace

TEST_CASE("the application's queue is the default one") {
    const Application theirs;
    const Context context = Context::retain(theirs.context, ContextOptions().default_queue(theirs.queue));
    CHECK(context.queue().native() == theirs.queue);

    const Buffer<int> buffer(context, 4096, 1);
    const int five = 5;
    REQUIRE(clEnqueueFillBuffer(theirs.queue, buffer.native(), &five, sizeof five, 0, buffer.size_bytes(), 0, nullptr,
                                nullptr) == CL_SUCCESS);
    const Event added = kernel_from(add_code, {}, context).enqueue(buffer.size(), buffer, 2);
    CHECK(added.info<cl_command_queue>(CL_EVENT_COMMAND_QUEUE) == theirs.queue);
    std::vector<int> result(buffer.size());
    REQUIRE(clEnqueueReadBuffer(theirs.queue, buffer.native(), CL_TRUE, 0, buffer.size_bytes(), result.data(), 0,
                                nullptr, nullptr) == CL_SUCCESS);
    CHECK(result == std::vector<int>(4096, 7));
}

TEST_CASE("a default queue that is named later follows the commands so far") {
    const Application theirs;
    const Context context = Context::retain(theirs.context);
    const Buffer<int> buffer(context, 1 << 16, 0);
    const Kernel add = kernel_from(add_code, {}, context);
    add(buffer.size(), buffer, 1);
    CHECK(Context::retain(theirs.context, ContextOptions().default_queue(theirs.queue)) == context);
    add(buffer.size(), buffer, 1);
    CHECK(context.queue().native() == theirs.queue);
    CHECK(buffer.to_vector() == std::vector<int>(buffer.size(), 2));
}

TEST_CASE("a default queue must be an in-order one of the same context") {
    const Application theirs, others;
    const ContextOptions options = ContextOptions().default_queue(theirs.queue);
    CHECK_NAMES(MESSAGE_OF(ArgumentError, Context::retain(others.context, options)), "belongs to another context");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, Context(options)), "give default_queue() to Context::retain");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, ContextOptions().default_queue(nullptr)), "null");

    SKIP_UNLESS(offers_out_of_order(shared_context().device()), "no out-of-order queues");
    const Application unordered(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    CHECK_NAMES(
        MESSAGE_OF(ArgumentError, Context::retain(unordered.context, ContextOptions().default_queue(unordered.queue))),
        "in order", "on(Queue::retain(queue))");
}

TEST_CASE("borrow keeps a container that is moved in, for as long as it is needed") {
    std::weak_ptr<int> alive;
    {
        const Context context;
        WatchedVector values;
        values.assign(1024, 3);
        alive = values.alive;
        const void* const address = values.data();
        Buffer<int> buffer = Buffer<int>::borrow(context, std::move(values));
        CHECK(buffer.info<void*>(CL_MEM_HOST_PTR) == address);
        const Kernel add = kernel_from(add_code, {}, context);
        add(buffer.size(), buffer, 1);
        const Buffer<int> end = std::exchange(buffer, {}).slice(1020, 4), copy(context, 4);
        CHECK_FALSE(alive.expired());
        end.copy_to(copy);
        CHECK(copy.to_vector() == std::vector<int>(4, 4));
    }
    CHECK(alive.expired());
    CHECK(Buffer<int>::borrow(shared_context(), std::array<int, 3>{1, 2, 3}).get(2) == 3);
    CHECK(Buffer<int>::borrow(shared_context(), std::vector<int>()).empty());
}

TEST_CASE("a buffer that owns its container may go while a command on it waits") {
    const Context context;
    const Buffer<int> copy(context, 1 << 16, 0);
    const UserEvent gate = context.make_user_event();
    Buffer<int>::borrow(context, counting(copy.size())).copy_to(copy, after(gate));
    const std::vector<int> in_freed_memory(copy.size(), -1);
    gate.complete();
    CHECK(copy.to_vector() == counting(copy.size()));
}

TEST_CASE("a copy of a Binding shares its arguments, and a clone does not") {
    const Buffer<int> first(shared_context(), 4, 0), second(shared_context(), 4, 0);
    const Kernel add = kernel_from(add_code);
    Binding original = add.bind(first, 1);
    const Binding copy = original, clone = original.clone();
    copy.set("amount", 10);
    clone.set(0, second);
    for (int round = 0; round < 3; ++round) {
        original(4);
        clone(4);
    }
    CHECK(first.get(3) == 30);
    CHECK(second.get(3) == 3);

    original = add.bind(Buffer<int>(shared_context(), 4, 0));
    const Binding unfinished = std::exchange(original, {}).clone();
    CHECK_NAMES(MESSAGE_OF(ArgumentError, unfinished(4)), "argument 1 'amount'", "call set() first");
    unfinished.set(1, 2).enqueue(4).wait();
    CHECK_NAMES(MESSAGE_OF(Error, original.clone()), "this Binding is empty");
}

TEST_CASE("a queue takes the properties that its device knows") {
    const Context& context = shared_context();
    const Queue timed = context.make_queue(QueueOptions().property(CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE));
    CHECK(timed.is_profiling());
    CHECK_NAMES(MESSAGE_OF(ArgumentError, QueueOptions().property(0, 1)), "0 is not the name of a queue property");

    // A driver without the extension may refuse the hint, or ignore it.
    constexpr cl_bitfield priority = 0x1096, low = 4;
    try {
        const Queue hinted = context.make_queue(QueueOptions().property(priority, low).profiling());
        CHECK(hinted.is_profiling());
        CHECK(Buffer<int>(context, 2, 6).get(1, on(hinted)) == 6);
    } catch (const Error& error) {
        CHECK_FALSE(context.device().has_extension("cl_khr_priority_hints"));
        CHECK_NAMES(error.what(), context.device().name(), "properties");
    }
}

TEST_CASE("a device is found again by the UUID and the PCI address that it gives") {
    const Device device = shared_context().device();
    const std::string uuid = device.uuid(), address = device.pci_address();
    CAPTURE(uuid, address);
    if (!uuid.empty()) CHECK(Selector().uuid(uuid).pick().uuid() == uuid);
    if (!address.empty()) CHECK(Selector().pci_address(address).pick().pci_address() == address);
    CHECK_NAMES(MESSAGE_OF(NoDeviceError, Selector().uuid("00000000-0000-0000-0000-000000000000").pick()),
                "does not have UUID 00000000-");
    CHECK_NAMES(MESSAGE_OF(NoDeviceError, Selector().pci_address("fffe:ff:1f.7").pick()),
                "does not have PCI address fffe:ff:1f.7");
}
