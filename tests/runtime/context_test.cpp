#include <algorithm>
#include <any>
#include <atomic>
#include <thread>

#include "support/support.hpp"

TEST_CASE("the log reports the device and each build, up to its level") {
    std::vector<std::string> messages;
    const Context context(
        ContextOptions().log([&](LogLevel, const std::string& message) { messages.push_back(message); }));
    const Program program(context, Source::text("#warning mind the gap\nkernel void f(global int* p) {}", "gap.cl"));
    REQUIRE(messages.size() == 2);
    CHECK_NAMES(messages[0], context.device().name());
    CHECK_NAMES(messages[1], "built gap.cl", program.log());

    std::ostringstream quiet;
    const Context terse(ContextOptions().log(quiet, LogLevel::warning));
    CHECK(quiet.str().empty());
    CHECK_THROWS_AS(Program(terse, "nonsense"), BuildError);
    CHECK_NAMES(quiet.str(), "clwrap warning: building <source>");

    const ScopedVariable level("CLWRAP_LOG", "loud");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, Context()), "CLWRAP_LOG", "loud");
}

TEST_CASE("native handles go out and come back") {
    const Context& context = shared_context();
    CHECK(Context::retain(context.native()) == context);
    CHECK(Queue::retain(context.make_queue().native()).device() == context.device());
    cl_int code = CL_SUCCESS;
    cl_device_id device = context.device().native();
    cl_context native = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &code);
    const auto buffer = Buffer<float>::adopt(clCreateBuffer(native, CL_MEM_READ_WRITE, 4096, nullptr, &code));
    const Context adopted = Context::adopt(native);
    CHECK(buffer.context() == adopted);
    Event::retain(buffer.fill(1).native()).wait();
    const Kernel kernel = Kernel::retain(Program::retain(Program(adopted, saxpy_code).native()).kernel().native());
    kernel(1024, 2, Buffer<float>(adopted, std::vector<float>(1024, 1)), buffer);
    CHECK(buffer.to_vector() == std::vector<float>(1024, 3));
    CHECK_NAMES(MESSAGE_OF(ArgumentError, Buffer<std::array<char, 3>>::retain(buffer.native())), "4096 bytes");
    const char* text = saxpy_code;
    CHECK_NAMES(MESSAGE_OF(ArgumentError, Program::adopt(clCreateProgramWithSource(native, 1, &text, nullptr, &code))),
                "not been built");
}

TEST_CASE("a context needs a device, and takes the user's own platform property") {
    const Device device = shared_context().device();
    const auto platform = reinterpret_cast<cl_context_properties>(Platform::of(device).native());
    const Context context(device, ContextOptions().property(CL_CONTEXT_PLATFORM, platform));
    CHECK(context.info<std::vector<cl_context_properties>>(CL_CONTEXT_PROPERTIES) ==
          std::vector<cl_context_properties>{CL_CONTEXT_PLATFORM, platform, 0});
    CHECK_THROWS_AS(Context(std::vector<Device>{}), NoDeviceError);
}

TEST_CASE("objects may be destroyed in any order while work is pending") {
    std::mt19937 random(2);
    for (int round = 0; round < 6; ++round) {
        std::vector<float> result(1024);
        std::vector<std::any> objects;
        {
            const Context context;
            const Queue queue = context.make_queue();
            const Program program(context, saxpy_code);
            const BufferPool pool(context, 1 << 20);
            const Buffer<float> x = pool.allocate<float>(1024), y(context, std::vector<float>(1024, 1));
            const Binding binding = program.kernel().bind(2, x, y.slice(0, 1024));
            const Event done = binding.enqueue(Launch(1024).on(queue).after(x.fill(3)));
            objects = {context,
                       queue,
                       program,
                       pool,
                       x,
                       y,
                       binding,
                       done,
                       y.read_async(result, after(done)),
                       PinnedVector<int>(context, 8)};
        }
        std::shuffle(objects.begin(), objects.end(), random);
        while (!objects.empty()) objects.pop_back();
        CHECK(result == std::vector<float>(1024, 7));
    }
}

TEST_CASE("threads share every object", "[threads]") {
    SKIP_UNLESS(!running_on("Oclgrind"), "Oclgrind is not thread-safe");
    const Context context(ContextOptions().collect_profile());
    const Program program(context,
                          "typedef float real;\nkernel void add(real a, global real* y) { y[get_global_id(0)] += a; }");
    const BufferPool pool(context, 1 << 20);
    const Buffer<float> common(context, std::vector<float>(64, 0));
    const Binding binding = Program(context, "kernel void add(float a, global float* y) { y[get_global_id(0)] += a; }")
                                .kernel()
                                .bind(1, common);
    std::atomic<int> wrong{0};
    std::vector<std::thread> threads;
    for (int id = 1; id <= 4; ++id) {
        threads.emplace_back([&, id] {
            for (int round = 0; round < 25; ++round) {
                const Queue queue = context.make_queue();
                const Buffer<float> own = pool.allocate<float>(64);
                std::vector<float> host(64, 1);
                const UserEvent gate = context.make_user_event();
                own.fill(1, on(queue).after(gate));
                gate.complete();
                program.kernel()(Launch(64).on(queue), id, own);
                program.kernel()(Launch(64).on(queue), id, inout(host));
                binding.set("a", 1)(64);
                if (own.to_vector(on(queue)) != host || host[63] != float(1 + id)) ++wrong;
            }
        });
    }
    for (std::thread& thread : threads) thread.join();
    CHECK(wrong == 0);
    CHECK(common.to_vector() == std::vector<float>(64, 100));
}

TEST_CASE("a read waits for its data while another thread flushes the queue", "[threads]") {
    SKIP_UNLESS(!running_on("Oclgrind"), "Oclgrind is not thread-safe");
    const Context context;
    const Buffer<int> buffer(context, counting(1024, 1));
    std::atomic<bool> done{false};
    std::atomic<int> flushes_left{0};  // Endless flushing starves the reader on NVIDIA.
    std::thread flusher([&] {
        while (!done) {
            if (flushes_left.fetch_sub(1) > 0) {
                context.queue().flush();
            } else {
                std::this_thread::yield();
            }
        }
    });
    std::vector<std::vector<int>> reads(2000, std::vector<int>(1024));
    int incomplete = 0;
    for (std::vector<int>& host : reads) {
        flushes_left = 50;
        buffer.read(host);
        if (host.back() != 1024) ++incomplete;
    }
    done = true;
    flusher.join();
    CHECK(incomplete == 0);
}

TEST_CASE("one context, program and cache entry serve two devices") {
    const std::vector<Device> both = Platform::of(shared_context().device()).devices();
    SKIP_UNLESS(both.size() >= 2, "the platform has one device");
    const TemporaryFolder cache;
    for (int round = 0; round < 2; ++round) {
        std::ostringstream log;
        const Context context(both, ContextOptions().log(log));
        const Kernel kernel = kernel_from(saxpy_code, BuildOptions().cache(cache.path()), context);
        CHECK(holds(log.str(), "from the cache") == (round == 1));
        const Buffer<float> x(context, std::vector<float>(1024, 1)), y(context, std::vector<float>(1024, 0));
        const Event first = kernel.enqueue(Launch(1024).on(context.queue(both[0])), 2, x, y);
        const Event moved = y.migrate(on(context.queue(both[1])).after(first));
        const Event second = kernel.enqueue(Launch(1024).on(context.queue(both[1])).after(moved), 3, x, y);
        CHECK(y.to_vector(after(second)) == std::vector<float>(1024, 5));
        CHECK(context.make_queue(both[1]).device() == both[1]);
    }
    CHECK(cache.files(".binary").size() == 1);
    CHECK_NAMES(MESSAGE_OF(ArgumentError, Context(both[0]).make_queue(both[1])), "not part of this context");
}
