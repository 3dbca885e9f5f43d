#pragma once

#include "common.hpp"

inline void contexts(const Context& context) {
    const Device device = context.device();
    const std::vector<Device> list{device};
    const ContextOptions timed = ContextOptions().profiling();
    for (const Context& plain :
         {Context(device.type()), Context(Selector()), Context(device), Context(list), *Context::try_create(),
          *Context::try_create(Selector()), *Context::try_create(device), *Context::try_create(list)})
        CHECK(plain.devices() == list && plain != context && !plain.queue().is_profiling());
    for (const Context& other : {Context(timed), Context(Selector(), timed), Context(device, timed),
                                 Context(list, timed), *Context::try_create(Selector(), timed),
                                 *Context::try_create(device, timed), *Context::try_create(list, timed)})
        CHECK(other.device() == device && other.queue().is_profiling());
    CHECK_THROWS(NoDeviceError, Context(Selector().name("no such device")));

    CHECK(context && Context::retain(context.native()) == context && Context::retain(context.native(), {}) == context);
    clRetainContext(context.native());
    CHECK(Context::adopt(context.native()) == context);
    cl_device_id id = device.native();
    CHECK(Context::adopt(clCreateContext(nullptr, 1, &id, nullptr, nullptr, nullptr), timed).queue().is_profiling());
    CHECK(context.info<cl_uint>(CL_CONTEXT_NUM_DEVICES) == 1);

    const auto platform = reinterpret_cast<cl_context_properties>(Platform::of(device).native());
    const Context tuned(
        ContextOptions().staging(false).sleeping_waits().pool_limit(0).property(CL_CONTEXT_PLATFORM, platform));
    Ints values{2};
    Program(tuned, scale_code).kernel()(1, inout(values), 3);
    tuned.finish();
    CHECK(values[0] == 6 && BufferPool::of(tuned).statistics().idle_bytes == 0);
    const Context off(
        ContextOptions().profiling(false).collect_profile(false).guard_zones(false).sleeping_waits(false));
    CHECK(!off.queue().is_profiling());
    CHECK_THROWS(Error, off.profile());
}

inline void queues(const Context& context) {
    const Device device = context.device();
    const Queue queue = context.make_queue();
    check_native(queue, clRetainCommandQueue);
    CHECK(context.queue() == context.queue(device) && queue != context.queue() && queue.device() == device);
    CHECK(!queue.is_profiling() && !queue.is_out_of_order() && context.make_queue(device) != queue);
    CHECK(queue.info<cl_context>(CL_QUEUE_CONTEXT) == context.native());
    CHECK(context.make_queue(device, QueueOptions().profiling()).is_profiling());
    CHECK(!context.make_queue(QueueOptions().profiling(false).out_of_order(false)).is_profiling());
    if (available((device.info<cl_ulong>(CL_DEVICE_QUEUE_PROPERTIES) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0,
                  "out-of-order queues"))
        CHECK(context.make_queue(QueueOptions().out_of_order()).is_out_of_order());

    const Buffer<int> buffer(context, 1);
    const Event first = buffer.fill(1, on(queue));
    const Event second = buffer.fill(2, after(first));
    const Event third = buffer.fill(3, after({first, second}).on(queue));
    const Event fourth = buffer.fill(4, Order().after(std::vector<Event>{third}, second).after({first}));
    queue.flush();
    wait({queue.marker({fourth}), queue.barrier({fourth}), queue.marker(), queue.barrier()});
    queue.finish();
    CHECK(buffer.to_vector() == Ints{4});
}

inline void events(const Context& context) {
    const Buffer<int> buffer(context, 1);
    const Queue queue = context.make_queue(QueueOptions().profiling());
    const UserEvent gate = context.make_user_event();
    check_handle(gate);
    const Event filled = buffer.fill(5, on(queue).after(gate));
    CHECK(!filled.is_complete() && filled.status() > CL_COMPLETE);
    static std::atomic<int> calls{0};
    filled.on_complete([] { calls += 1; });
    filled.on_complete([](cl_int status) { calls += status == CL_COMPLETE ? 10 : 100; });
    UserEvent::retain(gate.native()).complete();
    filled.wait();
    check_native(filled, clRetainEvent);
    for (int i = 0; i < 10000 && calls < 11; ++i) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    CHECK(calls == 11 && filled.is_complete() && filled.status() == CL_COMPLETE);
    const cl_ulong ran =
        filled.info<cl_ulong>(CL_PROFILING_COMMAND_END) - filled.info<cl_ulong>(CL_PROFILING_COMMAND_START);
    CHECK_IS(std::chrono::nanoseconds, std::chrono::nanoseconds(ran), filled.duration());
    CHECK(gate.info<cl_command_type>(CL_EVENT_COMMAND_TYPE) == CL_COMMAND_USER);

    const UserEvent adopted = UserEvent::adopt(clCreateUserEvent(context.native(), nullptr));
    adopted.fail();
    CHECK(adopted.status() == CL_INVALID_OPERATION);
    const UserEvent failed = context.make_user_event();
    failed.fail(CL_INVALID_VALUE);
    CHECK(failed.status() == CL_INVALID_VALUE);
    CHECK_THROWS(Error, failed.wait());
}

inline void logs() {
    std::ostringstream sink, quiet;
    int plain = 0, debug = 0;
    {
        const Context streamed(ContextOptions().log(sink));
        const Context warnings(ContextOptions().log(quiet, LogLevel::warning));
        const Context called(ContextOptions().log([&](std::string_view) { ++plain; }));
        const auto count = [&](LogLevel level, const std::string&) { debug += level == LogLevel::info; };
        const Context levelled(ContextOptions().log(count, LogLevel::debug));
        CHECK(sink.str().find(streamed.device().name()) != std::string::npos);
    }
    CHECK(quiet.str().empty() && plain > 0 && debug > 0);
}

inline void profiles() {
    {
        const Context context(ContextOptions().collect_profile().trace("timeline.json"));
        const Buffer<int> buffer(context, 4);
        buffer.fill(1);
        Program(context, scale_code).kernel()(4, buffer, 2);
        int seen = 0;
        const Profile profile = context.profile();
        CHECK(printed(profile) == profile.table() && profile.table().find("scale") != std::string::npos);
        for (const ProfileRow& each : profile.rows) {
            CHECK(each.mean() <= each.total && each.gigabytes_per_second() >= 0 && profile.share(each) <= 1);
            if (each.activity == Activity::kernel && each.name == "scale" && each.count == 1) seen |= 1;
            if (each.activity == Activity::transfer && each.bytes == 16) seen |= 2;
            if (each.activity == Activity::build) seen |= 4;
        }
        CHECK(seen == 7);
    }
    CHECK(std::filesystem::exists("timeline.json"));
}

/// Whether a write just past a buffer is reported. The context must have guard zones.
inline bool reports_overrun(const Context& context) {
    const Buffer<int> buffer(context, 4);
    const Kernel overrun = Program(context, "kernel void overrun(global int* x, int at) { x[at] = 1; }").kernel();
    overrun(1, buffer, 3);
    return throws<Error>([&] { overrun(1, buffer, 4); });
}
