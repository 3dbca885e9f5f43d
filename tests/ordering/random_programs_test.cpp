// Order by data on the driver under test: programs without events give what one queue gives.
#include <thread>

#include "support/busy.hpp"
#include "support/random_program.hpp"
#include "support/watchdog.hpp"

namespace {

const char* const ordered_code = R"(
    kernel void scale(global uint* data, int factor) { data[get_global_id(0)] *= factor; }
    kernel void blend(global uint* from, global uint* to) {
        size_t i = get_global_id(0);
        to[i] = to[i] * 3 + from[i];
    })";

/// On two devices where the platform has them.
Context context_of_two_devices() {
    std::vector<Device> devices = Platform::of(shared_context().device()).devices();
    devices.resize(std::min<std::size_t>(devices.size(), 2));
    return Context(devices);
}

/// The default queue, and further ones of every kind.
std::vector<Queue> queues_for(const Context& context, std::size_t count) {
    std::vector<Queue> queues{context.queue()};
    while (queues.size() < count) {
        const Device device = context.devices()[queues.size() % context.devices().size()];
        queues.push_back(
            context.make_queue(device, QueueOptions().out_of_order(queues.size() == 2 && offers_out_of_order(device))));
    }
    return queues;
}

}  // namespace

TEST_CASE("random programs on one to four queues, with no events, give what one queue gives") {
    const Context context = GENERATE(false, true) ? context_of_two_devices() : Context();
    const Program program(context, ordered_code);
    const unsigned seeds = running_on("Oclgrind") || under_checker() ? 4 : 24;
    for (unsigned seed = 0; seed < seeds; ++seed) {
        CAPTURE(seed, context.devices().size());
        RandomProgram random(program.kernel("scale"), program.kernel("blend"), queues_for(context, 1 + seed % 4), seed);
        REQUIRE(random.run(under_checker() ? 40 : 600));
    }
}

TEST_CASE("random programs with user events give what one queue gives, and other work does not wait for those") {
    SKIP_UNLESS(!running_on("Oclgrind"), "its one thread cannot run a queue while another is held up");
    SKIP_UNLESS(!under_checker(), "the checker waits for commands itself");
    const Context context = GENERATE(false, true) ? context_of_two_devices() : Context();
    const Program program(context, ordered_code);
    Watchdog watchdog("the start");
    for (unsigned seed = 0; seed < 16; ++seed) {
        const std::string place =
            "seed " + std::to_string(seed) + ", devices: " + std::to_string(context.devices().size());
        INFO(place);
        watchdog.now_at(place);
        RandomProgram random(program.kernel("scale"), program.kernel("blend"), queues_for(context, 1 + seed % 4), seed);
        REQUIRE(random.with_user_events().run(600));
    }
}

TEST_CASE("threads that share queues keep their own programs in order") {
    SKIP_UNLESS(!running_on("Oclgrind"), "only one thread may use Oclgrind");
    const Context context;
    const Program program(context, ordered_code);
    // The third is out of order. Intel's CPU runtime hangs, in C too, when several threads block on such a queue.
    const std::vector<Queue> queues = queues_for(context, running_on("Intel") ? 2 : 4);
    const Kernel scale = program.kernel("scale"), blend = program.kernel("blend");
    std::array<bool, 3> agrees{};
    std::vector<std::thread> threads;
    for (unsigned i = 0; i < agrees.size(); ++i)
        threads.emplace_back(
            [&, i] { agrees[i] = RandomProgram(scale, blend, queues, 100 + i).run(repetitions(1000)); });
    for (std::thread& thread : threads) thread.join();
    CHECK(agrees == std::array{true, true, true});
}

TEST_CASE("threads that update one buffer on queues of their own lose no update") {
    SKIP_UNLESS(!running_on("Oclgrind"), "only one thread may use Oclgrind");
    const Context context;
    const Kernel scale = Program(context, ordered_code).kernel("scale");
    const Buffer<cl_uint> data(context, 4096, 1U);
    const int rounds = repetitions(400);
    std::vector<std::thread> threads;
    while (threads.size() < 3) {
        threads.emplace_back([&] {
            const Launch launch = Launch(4096).local(8).on(context.make_queue());
            for (int round = 0; round < rounds; ++round) scale(launch, data, 3);
        });
    }
    for (std::thread& thread : threads) thread.join();
    cl_uint expected = 1;
    for (int i = 0; i < 3 * rounds; ++i) expected *= 3;
    CHECK(data.to_vector() == std::vector<cl_uint>(4096, expected));
}

TEST_CASE("busy threads that seldom update each other's buffer lose no update") {
    SKIP_UNLESS(!running_on("Oclgrind") && !under_checker(), "it needs threads, and launches that nothing observes");
    constexpr int rounds = 3000;
    const Context context;
    const Program program(context, ordered_code);
    const Buffer<cl_uint> data[] = {{context, 256, 1U}, {context, 256, 1U}};
    const auto work = [&](int own) {
        const Kernel scale = program.kernel("scale");
        const Launch launch = Launch(256).local(8).on(context.make_queue());
        for (int round = 1; round <= rounds; ++round) scale(launch, data[round % 700 == 0 ? 1 - own : own], 3);
    };
    std::thread second(work, 1);
    work(0);
    second.join();
    cl_uint expected = 1;
    for (int i = 0; i < rounds; ++i) expected *= 3;
    for (const Buffer<cl_uint>& each : data) CHECK(each.to_vector() == std::vector<cl_uint>(256, expected));
}

TEST_CASE("a queue that is made later follows a slow launch") {
    const Context context;
    const Buffer<int> data(context, {0, 0}), copy(context, {0, 0});
    slow_kernel(context)(1, data);
    const Queue other = context.make_queue();
    std::vector<int> host(2);
    SECTION("a read") { CHECK(data.to_vector(on(other))[0] == 42); }
    SECTION("a second Buffer of the same handle") {
        CHECK(Buffer<int>::retain(data.native()).to_vector(on(other))[0] == 42);
    }
    SECTION("a write from the vector that is being read into") {
        const Transfer down = data.read_async(host), up = copy.write_async(host, on(other));
        CHECK(copy.to_vector()[0] == 42);
    }
    SECTION("a buffer that is made from that vector") {
        const Transfer down = data.read_async(host, on(other));
        CHECK(Buffer<int>(context, host).to_vector()[0] == 42);
    }
    SECTION("a launch on that vector") {
        const Transfer down = data.read_async(host, on(other));
        Program(context, ordered_code).kernel("scale")(2, inout(host), 2);
        CHECK(host[0] == 84);
    }
}

TEST_CASE("launches on shared virtual memory are ordered between queues") {
    const Context context;
    const Svm kind = supports_svm(context.device(), Svm::fine) ? Svm::fine : Svm::coarse;
    SKIP_UNLESS(supports_svm(context.device(), kind), "the device has no shared virtual memory");
    std::vector<int, SvmAllocator<int>> shared(2, 0, SvmAllocator<int>(context, kind));
    const Kernel scale = Program(context, ordered_code).kernel("scale");
    slow_kernel(context)(1, shared);
    scale(Launch(2).on(context.make_queue()), shared, 2);
    context.finish();
    CHECK(shared[0] == 84);
}

TEST_CASE("later commands on the same bytes wait for one that a user event holds up, and those on other bytes do not") {
    SKIP_UNLESS(!running_on("Oclgrind"), "its one thread cannot run a queue while another is held up");
    SKIP_UNLESS(!under_checker(), "the checker tells of each launch that it cannot rehearse");
    const Context context;
    const Watchdog watchdog("a read of bytes that no blocked command touches");
    const Kernel slow = slow_kernel(context);
    const Buffer<int> data(context, {0, 0}), unrelated(context, {0, 0});
    Queue other = GENERATE(false, true) ? context.make_queue() : Queue();
    const UserEvent gate = context.make_user_event();
    slow(1, unrelated);
    data.slice(0, 1).fill(7, after(gate));
    if (!other) other = context.make_queue();
    CHECK(unrelated.get(0, on(other)) == 42);
    CHECK(data.get(1, on(other)) == 0);
    std::vector<int> host(2);
    const Transfer read = data.read_async(host, on(other));
    CHECK_FALSE(Event(read).wait_for(std::chrono::milliseconds(20)));
    gate.complete();
    read.wait();
    CHECK(host == std::vector<int>{7, 0});
}

TEST_CASE("the log names each added wait, and the timeline draws it") {
    SKIP_UNLESS(!running_on("rusticl") && !under_checker(), "it needs times, and launches that do not wait");
    const TemporaryFolder folder;
    std::ostringstream log;
    {
        const Context context(ContextOptions().log(log, LogLevel::debug).trace(folder / "trace.json"));
        const Queue up = context.make_queue(QueueOptions().name("up\"load"));
        const Buffer<int> data(context, 2);
        data.name("halo");
        const Transfer written = data.write_async(std::vector<int>{0, 0}, on(up));
        slow_kernel(context)(1, data);
        CHECK_NAMES(context.profile().table(), "write on up\"load");
    }
    CHECK_NAMES(
        log.str(),
        "slow on queue 1 waits for the write on queue 'up\"load', because it writes 'halo' after a write there");
    CHECK_NAMES(read_file(folder / "trace.json"), R"("ph":"s")", R"("ph":"f")", R"(queue 'up\"load' on)");
}

TEST_CASE("blocks whose rows interleave conflict only where they share a column") {
    SKIP_UNLESS(!under_checker(), "the checker waits for commands itself");
    SKIP_UNLESS(!running_on("Worst Case"), "on an unknown driver, two queues never write to one buffer at once");
    LoggedContext logged;
    const Queue other = logged.context.make_queue();
    const Buffer<int> data(logged.context, 64);
    const std::vector<int> host = counting(64);
    std::vector<Transfer> transfers;
    const auto waits_after = [&](int first, int count, const Queue& queue) {
        const Block columns = Block::row_major(8, 8).part({0, first}, {8, count});
        transfers.push_back(data.write_block_async(host, columns, columns, on(queue)));
        return logged.count("waits for");
    };
    CHECK(waits_after(0, 4, logged.context.queue()) == 0);
    CHECK(waits_after(4, 4, other) == 0);
    CHECK(waits_after(3, 1, other) == 1);
    CHECK(data.to_vector() == host);
}
