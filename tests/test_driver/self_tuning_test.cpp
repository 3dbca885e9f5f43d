// Self-tuning launches on a device whose times come from a model, so that no test depends on a clock.
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cmath>
#include <ctime>
#include <mutex>
#include <set>
#include <thread>

#include "allocation_count.hpp"
#include "stored_folder.hpp"
#include "vendors.hpp"

namespace {

using test_driver::LaunchedRange;
using Lengths = std::array<std::size_t, 3>;
constexpr Lengths drivers_choice{0, 0, 0};
constexpr Lengths usual_guess{64, 4, 1};  // On NVIDIA's driver, for a large range in two dimensions.

/// How many times as long as the driver's own choice a local size takes; 0 if the driver refuses it.
using CostModel = std::function<double(const Lengths&)>;

double equal_costs(const Lengths& /*local*/) { return 1; }

/// Rows in dimension 0: the narrower a full group, the faster, down to an eighth.
double narrow_is_fast(const Lengths& local) {
    const auto width = static_cast<double>(local[0]), items = width * static_cast<double>(local[1] * local[2]);
    return std::min(std::sqrt(width) / 8, 1.0) * 256 / items;
}

std::size_t items_in(const Lengths& size) { return size[0] * size[1] * size[2]; }

struct OnModelledDevice;
std::atomic<OnModelledDevice*> modelled_device{nullptr};

/// A GPU that runs nothing until the host waits, and records its launches.
struct OnModelledDevice : OnTestDriver {
    CostModel cost = equal_costs;
    double nanoseconds_per_item = 0.25;
    std::vector<LaunchedRange> launched;
    bool records = true;

    OnModelledDevice() {
        test_driver::pose_as(test_driver::nvidia);
        driver.kernel_group_limit = 256;
        driver.works_only_when_awaited = true;
        driver.launch_time = [this](const LaunchedRange& range) -> std::uint64_t {
            host_time();
            const double factor = range.local == drivers_choice ? 1 : cost(range.local);
            if (factor != 0 && records) launched.push_back(range);
            return static_cast<std::uint64_t>(
                std::ceil(factor * nanoseconds_per_item * static_cast<double>(items_in(range.size))));
        };
        modelled_device = this;
    }
    ~OnModelledDevice() {
        modelled_device = nullptr;
        driver.launch_time = nullptr;
    }

    /// What the host's clock shows: the device's time at the last wait.
    std::uint64_t host_time() {
        if (waits_seen != driver.host_waits) time_at_last_wait = driver.clock;
        waits_seen = driver.host_waits;
        return time_at_last_wait;
    }
    long waits_seen = 0;
    std::uint64_t time_at_last_wait = 0;

    std::set<Lengths> local_sizes() const {
        std::set<Lengths> all;
        for (const LaunchedRange& range : launched) all.insert(range.local);
        return all;
    }
    Lengths last_local_size() const { return launched.back().local; }
};

/// A program's loop of launches.
struct Loop {
    explicit Loop(const Context& on = Context(), const std::string& code = scale_code, const BuildOptions& options = {})
        : context(on), kernel(kernel_from(code, options, on)), data(on, 1) {}

    /// Waits after every tenth launch, and after the last.
    void run(const Launch& launch, int count) const {
        for (int i = 1; i <= count; ++i) {
            kernel(launch, data, 1);
            if (i % 10 == 0 || i == count) context.finish();
        }
    }

    Context context;
    Kernel kernel;
    Buffer<int> data;
};

Queue queue_without_timestamps(const Context& context) {
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
    return Queue::adopt(clCreateCommandQueue(context.native(), context.device().native(), 0, nullptr));
#pragma GCC diagnostic pop
}

Launch megapixel() { return {1024, 1024}; }

/// Whether the ranges between them hold each id of `whole` once, and their groups divide them.
bool cover_once(const std::vector<LaunchedRange>& parts, const LaunchedRange& whole) {
    std::size_t items = 0;
    for (const LaunchedRange& part : parts) {
        items += items_in(part.size);
        for (std::size_t axis = 0; axis < 3; ++axis) {
            if (part.offset[axis] < whole.offset[axis] ||
                part.offset[axis] + part.size[axis] > whole.offset[axis] + whole.size[axis] ||
                (part.local[axis] != 0 && part.size[axis] % part.local[axis] != 0))
                return false;
        }
        for (const LaunchedRange& other : parts) {
            bool overlap = &other != &part;
            for (std::size_t axis = 0; axis < 3; ++axis) {
                overlap = overlap && part.offset[axis] < other.offset[axis] + other.size[axis] &&
                          other.offset[axis] < part.offset[axis] + part.size[axis];
            }
            if (overlap) return false;
        }
    }
    return items == items_in(whole.size);
}

const char* const asks_for_its_size =
    "kernel void scale(global int* data, int factor) { data[get_global_id(0)] = get_global_size(0); }";

}  // namespace

// Takes the place of the C library's, which std::chrono calls.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the library's names are reserved
extern "C" int clock_gettime(clockid_t clock, timespec* time) noexcept {
    OnModelledDevice* const device = modelled_device;
    if (device == nullptr || clock != CLOCK_MONOTONIC) return static_cast<int>(syscall(SYS_clock_gettime, clock, time));
    const auto nanoseconds = static_cast<std::int64_t>(device->host_time());
    *time = {nanoseconds / 1'000'000'000, nanoseconds % 1'000'000'000};
    return 0;
}

TEST_CASE_METHOD(OnModelledDevice, "whatever shape is being tried, a launch covers each of its ids once") {
    const auto vendor = GENERATE(test_driver::nvidia, test_driver::pocl);
    const Lengths size =
        GENERATE(Lengths{4096, 1, 1}, Lengths{100'003, 1, 1}, Lengths{1000, 1000, 1}, Lengths{1031, 521, 1},
                 Lengths{3, 4099, 1}, Lengths{67, 71, 73}, Lengths{263, 2, 269});
    CAPTURE(vendor.name, size);
    test_driver::pose_as(vendor);
    nanoseconds_per_item = 1e9 / static_cast<double>(items_in(size));
    cost = [](const Lengths& local) { return 0.9 * narrow_is_fast(local); };
    const LaunchedRange whole{{5, size[1] > 1 ? 6U : 0U, size[2] > 1 ? 7U : 0U}, size};
    const Launch launch = size[2] > 1   ? Launch(size[0], size[1], size[2]).offset(5, 6, 7)
                          : size[1] > 1 ? Launch(size[0], size[1]).offset(5, 6)
                                        : Launch(size[0]).offset(5);
    const Loop loop;
    std::set<Lengths> shapes;
    int covered = 0;
    for (int i = 0; i < 300; ++i) {
        launched.clear();
        loop.run(launch, 1);
        covered += cover_once(launched, whole) ? 1 : 0;
        shapes.insert(launched.at(0).local);
    }
    CHECK(covered == 300);
    CHECK(shapes.size() > 1);
}

TEST_CASE_METHOD(OnModelledDevice, "nothing waits for a timing, and a host that runs ahead seldom asks for one") {
    cost = narrow_is_fast;
    const bool has_waited = GENERATE(false, true);
    const Loop loop;
    if (has_waited) loop.run(megapixel(), 10);
    const Control before = driver;
    for (int i = 0; i < 1000; ++i) loop.kernel(megapixel(), loop.data, 1);
    CHECK(driver.host_waits == before.host_waits);
    CHECK(driver.launches - before.launches == 1000);
    CHECK(driver.events_made == (has_waited ? 4 : 0));
    CHECK(driver.queries - before.queries < 20);
    loop.run(megapixel(), 1000);
    CHECK(last_local_size() == Lengths{1, 256, 1});
}

TEST_CASE_METHOD(OnModelledDevice, "a first launch takes the shape that its subscripts suggest") {
    const Lengths tall{4, 64, 1}, narrow{8, 32, 1};
    const auto [body, expected] = GENERATE_COPY(table<std::string, Lengths>({
        {"a[y * n + x] = 0;", usual_guess},
        {"a[x * n + y] = 0;", tall},
        {"a[x * n + y] = a[y * n + x];", narrow},
        {"int i = n * (x + 1), j = i + y; a[j] += a[j + 1];", tall},
        {"global int* row = a + (size_t)x * 1024; row[y] = 0;", tall},
        {"a[X * N + y] = 0;", tall},
        {"int t[4][4]; t[x][y] = 0;", tall},
        {"for (int k = 0; k < n; ++k) s += a[x * n + k] * a[k * n + y]; a[x * n + y] = s;", tall},
        {"for (int k = 0; k < n; ++k) { s += a[y * n + k] * a[x * n + k]; } a[y * n + x] = s;", narrow},
        // What lies in a loop counts for more.
        {"for (int k = 0; k < n; ++k) s += a[y * n + k] * a[k * n + x]; a[x * n + y] = s;", usual_guess},
        {"a[y * n + x] = a[y * n + x + 1] + a[y * n + x - 1] + a[x * n];", usual_guess},
        // Channels, steps and strides that are not rows.
        {"a[(y * n + x) * s] = 0;", usual_guess},
        {"a[x * s + y * n] = 0;", usual_guess},
        {"a[3 * x] = a[x * TWO];", usual_guess},
        {"a[y * n + x] = x * n > 5;", usual_guess},
        // What it cannot follow.
        {"a[AT(x, y)] = 0;", usual_guess},
        {"a[ENDLESS] = 0;", usual_guess},
        {"a[" + std::string(5000, '(') + "x * n + y" + std::string(5000, ')') + "] = 0;", usual_guess},
        {"a[x = [ for", usual_guess},
    }));
    CAPTURE(body);
    const std::string code = "#define X get_global_id(0)\n#define N 1024\n#define TWO 2\n#define AT(i, j) (i * n + j)\n"
                             "#define ENDLESS ENDLESS ENDLESS ENDLESS\nkernel void scale(global int* a, int n) {"
                             " int x = get_global_id(0), y = get_global_id(1), s = 0; " +
                             body + "}";
    Loop(Context(), code).run(megapixel(), 1);
    CHECK(last_local_size() == expected);
    test_driver::pose_as(test_driver::amd);
    Loop(Context(), code).run(megapixel(), 1);
    CHECK(last_local_size() == drivers_choice);
}

TEST_CASE_METHOD(OnModelledDevice, "a first launch in three dimensions is long where its memory runs") {
    const Loop loop(Context(), "kernel void scale(global int* a, int n) {"
                               " a[(get_global_id(0) * n + get_global_id(1)) * n + get_global_id(2)] = 0; }");
    loop.run(Launch(128, 128, 128), 1);
    CHECK(last_local_size() == Lengths{4, 1, 64});
}

TEST_CASE_METHOD(OnModelledDevice, "a first launch has groups that divide its range, and enough to fill the device") {
    const Loop loop(Context(), "kernel void scale(global int* a, int n) { while (n--) ++*a; }");
    const auto first_local_size = [&](const Launch& launch) {
        launched.clear();
        loop.run(launch, 1);
        CHECK(launched.size() == 1);
        return last_local_size();
    };
    // The device has one compute unit.
    CHECK(first_local_size(128) == Lengths{32, 1, 1});
    CHECK(first_local_size(500) == Lengths{125, 1, 1});
    CHECK(first_local_size(1 << 20) == drivers_choice);
    CHECK(first_local_size(Launch(1000, 1000)) == Lengths{50, 5, 1});
    CHECK(first_local_size(Launch(1794, 1794)) == Lengths{78, 3, 1});
    CHECK(first_local_size(Launch(4, 4096)) == Lengths{4, 64, 1});
    CHECK(first_local_size(Launch(4096, 2)) == Lengths{128, 2, 1});
    CHECK(first_local_size(Launch(211, 211)) == drivers_choice);

    // Without a loop a kernel gains nothing from small groups or from tiles.
    Loop().run(2048, 1);
    CHECK(last_local_size() == drivers_choice);
    Loop().run(Launch(1000, 1000), 1);
    CHECK(last_local_size() == Lengths{250, 1, 1});
    Loop().run(Launch(1695, 1695), 1);
    CHECK(last_local_size() == Lengths{113, 1, 1});
}

TEST_CASE_METHOD(OnModelledDevice, "a wrong guess is soon given up") {
    cost = [](const Lengths&) { return 2.0; };
    Loop().run(megapixel(), 60);
    CHECK(launched.front().local == usual_guess);
    CHECK(last_local_size() == drivers_choice);
}

TEST_CASE_METHOD(OnModelledDevice, "a long kernel gains from its twenty-first launch on") {
    cost = narrow_is_fast;
    Loop().run(megapixel(), 41);
    CHECK(launched.at(20).local == Lengths{16, 16, 1});
    CHECK(launched.at(30).local == Lengths{4, 64, 1});
    CHECK(launched.at(40).local == Lengths{1, 256, 1});
}

TEST_CASE_METHOD(OnModelledDevice, "work that varies between launches is not taken for a gain") {
    const std::function<double(int)> works[] = {[](int i) { return i % 2 == 0 ? 1.0 : 3.0; },
                                                [](int i) { return i % 2 == 0 ? 3.0 : 1.0; },
                                                [](int i) { return 1e3 * std::pow(0.95, i); }};
    for (const auto& work : works) {
        cost = [](const Lengths& local) { return local == usual_guess ? 1.0 : 1.02; };
        launched.clear();
        const Loop loop;
        for (int i = 0; i < 200; ++i) {
            nanoseconds_per_item = work(i);
            loop.run(megapixel(), 1);
        }
        const auto is_other = [](const LaunchedRange& range) {
            return range.local != usual_guess && range.local != drivers_choice;
        };
        const auto in_a_row = [&](const LaunchedRange& a, const LaunchedRange& b) {
            return is_other(a) && is_other(b);
        };
        CHECK(std::any_of(launched.begin(), launched.end(), is_other));
        CHECK(std::adjacent_find(launched.begin(), launched.end(), in_a_row) == launched.end());
    }
}

TEST_CASE_METHOD(OnModelledDevice, "what is learnt serves a range that shrinks with each launch, and sizes near it") {
    cost = narrow_is_fast;
    const Loop loop;
    for (std::size_t side = 2000; side > 1500; --side) {
        launched.clear();
        loop.run(Launch(side, side), 1);
        REQUIRE(cover_once(launched, {{}, {side, side, 1}}));
    }
    CHECK(launched.front().local[0] <= 2);
    loop.run(Launch(1500, 1500), 50);
    loop.run(Launch(1280, 1280), 1);
    CHECK(last_local_size()[0] <= 2);
    loop.run(Launch(512, 512), 1);
    CHECK(last_local_size() == usual_guess);
}

TEST_CASE_METHOD(OnModelledDevice, "a range that changes keeps its guess unless a trial shows a real gain") {
    cost = [](const Lengths& local) { return local[0] == 16 ? 1.2 : 1.01; };
    const bool is_short = GENERATE(false, true);
    nanoseconds_per_item = is_short ? 0.02 : 1;
    const Loop loop;
    for (int i = 0; i < 300; ++i) loop.run(Launch(1024, 1024 + 4 * i), 1);
    CHECK((driver.events_made == 0) == is_short);
    CHECK(last_local_size() == usual_guess);
}

TEST_CASE_METHOD(OnModelledDevice, "launches find the fastest shape") {
    const Lengths best = GENERATE(Lengths{1, 256, 1}, Lengths{4, 64, 1}, Lengths{16, 16, 1}, Lengths{256, 1, 1},
                                  Lengths{4, 16, 1}, Lengths{128, 1, 0}, Lengths{2, 1, 0}, Lengths{1, 16, 16});
    CAPTURE(best);
    cost = [&](const Lengths& local) {
        double steps = 0;
        for (std::size_t axis = 0; axis < 3 && best[axis] != 0; ++axis)
            steps += std::abs(std::log2(static_cast<double>(local[axis]) / static_cast<double>(best[axis])));
        return 0.25 * std::pow(1.15, steps);
    };
    Loop().run(best[2] == 0 ? Launch(1 << 20) : best[2] == 1 ? megapixel() : Launch(128, 128, 64), 500);
    CHECK(last_local_size() == Lengths{best[0], best[1], std::max<std::size_t>(best[2], 1)});
}

TEST_CASE_METHOD(OnModelledDevice, "a thousand launches get most of what the best shape would save") {
    cost = narrow_is_fast;
    Loop().run(megapixel(), 1000);
    const double untuned = 1000 * nanoseconds_per_item * (1 << 20);
    CHECK(untuned / static_cast<double>(driver.clock) > 6);
}

TEST_CASE_METHOD(OnModelledDevice, "where the driver's choice is best, trying others costs under a tenth") {
    const std::pair<const char*, CostModel> models[] = {
        {"all are equal", equal_costs},
        {"all are a little slower", [](const Lengths&) { return 1.15; }},
        {"all are 7 times as slow", [](const Lengths&) { return 7.0; }},
        {"narrow groups are up to 16 times as slow",
         [](const Lengths& local) { return std::max(16.0 / static_cast<double>(local[0]), 1.0); }},
        {"a harmless first one has neighbours that are 6 times as slow",
         [](const Lengths& local) { return local[0] == 16 || local[0] == 128 ? 1.0 : 6.0; }}};
    const auto vendor = GENERATE(test_driver::amd, test_driver::pocl);
    const double nanoseconds = GENERATE(5e3, 14e3, 1e5, 1e7, 1e9);
    test_driver::pose_as(vendor);
    nanoseconds_per_item = nanoseconds / (1 << 20);
    const double event_cost = 11e3, compile_cost = vendor.name == test_driver::pocl.name ? 2e8 : 0;
    for (const auto& model : models) {
        for (const Launch& launch : {Launch(1 << 20), megapixel(), Launch(128, 128, 64)}) {
            cost = model.second;
            launched.clear();
            driver.clock = 0;
            driver.events_made = 0;
            const Loop loop;
            for (const int total : {1, 10, 100, 1000}) {
                loop.run(launch, total - total / 10);
                const double spent = static_cast<double>(driver.clock) +
                                     event_cost * static_cast<double>(driver.events_made) +
                                     compile_cost * static_cast<double>(local_sizes().size() - 1);
                CAPTURE(model.first, vendor.name, nanoseconds, total, launched.back().size);
                CHECK(spent / (total * nanoseconds) < (total <= 10 ? 1.001 : 1.1));
            }
            CHECK(local_sizes().count(drivers_choice) == 1);
        }
    }
}

TEST_CASE_METHOD(OnModelledDevice, "a shape that wins once by luck is given up again") {
    int uses = 0;
    cost = [&](const Lengths& local) { return local == usual_guess ? 1 : ++uses == 1 ? 0.1 : 2.0; };
    Loop().run(megapixel(), 1000);
    CHECK(uses > 1);
    CHECK(uses < 100);
    CHECK(last_local_size() == usual_guess);
}

TEST_CASE_METHOD(OnModelledDevice, "a settled launch makes no event, asks nothing and allocates nothing") {
    const std::size_t side = GENERATE(1024U, 1031U);
    cost = narrow_is_fast;
    const Loop loop;
    loop.run(Launch(side, side), 1000);
    launched.clear();
    loop.run(Launch(side, side), 1);
    CHECK(launched.at(0).local == Lengths{1, 256, 1});
    const long parts = side == 1024 ? 1 : 2;

    records = driver.works_only_when_awaited = false;
    const Control before = driver;
    const long allocations = allocation_count();
    for (int i = 0; i < 100; ++i) loop.kernel(Launch(side, side), loop.data, 1);
    const long allocated = allocation_count() - allocations;
    CHECK(allocated == 0);
    CHECK(driver.events_made == before.events_made);
    CHECK(driver.queries == before.queries);
    CHECK(driver.calls - before.calls == 100 * parts);
}

TEST_CASE_METHOD(OnModelledDevice, "neither a short kernel nor a small range is timed") {
    cost = narrow_is_fast;
    nanoseconds_per_item = 0.005;
    Loop().run(megapixel(), 1000);
    nanoseconds_per_item = 1e6;
    Loop().run(Launch(31, 32), 1000);
    CHECK(driver.events_made == 0);
    CHECK(local_sizes() == std::set{drivers_choice, usual_guess});
}

TEST_CASE_METHOD(OnModelledDevice, "a short kernel beside a long one pays for one trial") {
    cost = narrow_is_fast;
    const Loop loop;
    const Loop other(loop.context);
    for (int i = 0; i < 1000; ++i) {
        nanoseconds_per_item = 1;
        other.run(megapixel().local(16, 16), 1);
        nanoseconds_per_item = 0.005;
        loop.run(megapixel(), 1);
    }
    CHECK(driver.events_made == 4);
    CHECK(last_local_size() == usual_guess);
}

TEST_CASE_METHOD(OnModelledDevice, "many sizes hold few events, and do not push out what was learnt") {
    cost = narrow_is_fast;
    const Loop loop;
    loop.run(megapixel(), 500);
    const long alive = driver.live_objects, events = driver.events_made;
    // Each size is left with a timing that nobody has picked up.
    for (std::size_t height = 1; height <= 300; ++height) loop.run(Launch(1 << 20, height), 11);
    CHECK(driver.events_made - events == 300);
    CHECK(driver.live_objects - alive <= 32);
    loop.run(megapixel(), 1);
    CHECK(last_local_size() == Lengths{1, 256, 1});
}

TEST_CASE_METHOD(OnModelledDevice, "sizes that take turns each get their own shape") {
    cost = narrow_is_fast;
    const Loop loop;
    for (int i = 0; i < 300; ++i) {
        loop.run(megapixel(), 1);
        loop.run(Launch(1000, 1000), 1);
    }
    CHECK(launched.at(598).local == Lengths{1, 256, 1});
    CHECK(launched.at(599).local == Lengths{1, 250, 1});
}

TEST_CASE_METHOD(OnModelledDevice, "where timestamps slow transfers, a queue takes them for timed launches only") {
    const auto takes_timestamps = [](const Context& context) {
        return (context.queue().info<cl_bitfield>(CL_QUEUE_PROPERTIES) & CL_QUEUE_PROFILING_ENABLE) != 0;
    };
    cost = narrow_is_fast;
    const Loop loop;
    CHECK_FALSE(takes_timestamps(loop.context));
    loop.run(megapixel(), 1000);
    CHECK(narrow_is_fast(last_local_size()) < 0.5);
    CHECK_FALSE(takes_timestamps(loop.context));
    CHECK(takes_timestamps(Context(ContextOptions().profiling())));
}

TEST_CASE_METHOD(OnModelledDevice, "threads with their own queues learn together") {
    cost = narrow_is_fast;
    const Loop loop;
    std::mutex one_at_a_time;  // The test driver needs this. tests/kernel has threads that run freely.
    const Queue queues[] = {loop.context.make_queue(), loop.context.make_queue(), loop.context.make_queue()};
    std::vector<std::thread> threads;
    for (const Queue& queue : queues) {
        threads.emplace_back([&] {
            for (int i = 0; i < 200; ++i) {
                const std::lock_guard<std::mutex> lock(one_at_a_time);
                loop.kernel(megapixel().on(queue), loop.data, 1);
                queue.finish();
            }
        });
    }
    for (std::thread& thread : threads) thread.join();
    CHECK(driver.launches == 600);
    CHECK(last_local_size() == Lengths{1, 256, 1});
}

TEST_CASE_METHOD(OnModelledDevice, "a trial is not judged while one of its launches waits on another queue") {
    cost = narrow_is_fast;
    const Loop loop;
    const Queue idle = loop.context.make_queue(QueueOptions().manual_order());
    for (int i = 0; i < 300; ++i) {
        // From the first timing on, every third launch goes to a queue that never gets to run.
        const bool held_up = i > 11 && i % 3 == 0;
        loop.kernel(megapixel().on(held_up ? idle : loop.context.queue()), loop.data, 1);
        loop.context.queue().finish();
    }
    CHECK(driver.events_made < 100);
    loop.run(megapixel(), 1000);
    CHECK(last_local_size() == Lengths{1, 256, 1});
}

TEST_CASE_METHOD(OnModelledDevice, "with the cache on, a later run starts in the shape that was learnt") {
    cost = narrow_is_fast;
    const TemporaryFolder folder;
    const BuildOptions cached = BuildOptions().cache(folder.path());
    const auto first_local_size = [&](const Launch& launch, const std::string& code, const BuildOptions& options) {
        Loop(Context(), code, options).run(launch, 1);
        return last_local_size();
    };
    Loop(Context(), scale_code, cached).run(megapixel(), 10);
    CHECK(folder.files(".launches").empty());
    Loop(Context(), scale_code, cached).run(megapixel(), 500);
    REQUIRE(folder.files(".launches").size() == 1);

    const long events = driver.events_made;
    launched.clear();
    Loop(Context(), scale_code, cached).run(megapixel(), 100);
    CHECK(local_sizes() == std::set{Lengths{1, 256, 1}});
    CHECK(driver.events_made == events);

    CHECK(first_local_size(megapixel(), scale_code, {}) == usual_guess);
    CHECK(first_local_size(Launch(1024, 512), scale_code, cached) == usual_guess);
    CHECK(first_local_size(megapixel(), asks_for_its_size, cached) == usual_guess);
    CHECK(first_local_size(megapixel(), scale_code, BuildOptions(cached).define("OTHER")) == usual_guess);
    SECTION("but not on another driver") { driver.driver_version = "2"; }
    SECTION("but not if the kernel's groups must now be smaller") { driver.kernel_group_limit = 128; }
    CHECK(first_local_size(megapixel(), scale_code, cached)[0] == usual_guess[0]);
}

TEST_CASE_METHOD(OnModelledDevice, "a search that one run has begun goes on in the next") {
    cost = narrow_is_fast;
    const TemporaryFolder folder;
    Loop(Context(), scale_code, BuildOptions().cache(folder.path())).run(megapixel(), 25);
    launched.clear();
    Loop(Context(), scale_code, BuildOptions().cache(folder.path())).run(megapixel(), 500);
    CHECK(launched.front().local == Lengths{16, 16, 1});
    CHECK(last_local_size() == Lengths{1, 256, 1});
}

TEST_CASE_METHOD(OnModelledDevice, "stored launches of format 1 still open, and damaged ones are ignored") {
    const StoredFolder stored("test_driver/stored/launches-1");
    const fs::path file = stored.files(".launches").at(0);
    const std::string intact = read_file(file);
    const auto first_shape = [&](const std::string& bytes, const Launch& launch) {
        std::ofstream(file, std::ios::binary) << bytes;
        launched.clear();
        Loop(Context(), scale_code, BuildOptions().cache(stored.path())).run(launch, 1);
        return launched.at(0).local;
    };
    CHECK(first_shape(intact, megapixel()) == Lengths{1, 256, 1});
    CHECK(first_shape(intact, Launch(1031, 1031)) == Lengths{1, 256, 1});
    CHECK(launched.size() == 2);
    for (std::size_t at = 0; at < intact.size(); at += 3) {
        CAPTURE(at);
        std::string flipped = intact;
        flipped[at] ^= 1;
        CHECK(first_shape(flipped, megapixel()) == usual_guess);
        CHECK(first_shape(intact.substr(0, at), megapixel()) == usual_guess);
    }
}

TEST_CASE_METHOD(OnModelledDevice, "with tuning off or without timestamps, only the fixed rule applies") {
    cost = narrow_is_fast;
    std::optional<ScopedVariable> variable;
    ContextOptions options;
    bool on_foreign_queue = false;
    SECTION("CLWRAP_TUNE=0") { variable.emplace("CLWRAP_TUNE", "0"); }
    SECTION("tune_launches(false)") { options.tune_launches(false); }
    SECTION("a driver whose times are made up") {
        test_driver::pose_as(test_driver::rusticl);
        driver.driver_version = "22.3.6";
        nanoseconds_per_item = 100;
    }
    SECTION("the application's own queue") { on_foreign_queue = true; }
    const Loop loop{Context(options)};
    const Queue queue = on_foreign_queue ? queue_without_timestamps(loop.context) : loop.context.queue();
    loop.run(megapixel().on(queue), 300);
    CHECK(local_sizes() == std::set{drivers_choice});
    launched.clear();
    loop.run(Launch(1'000'003).on(queue), 300);
    CHECK(launched.size() == 600);
    CHECK(local_sizes() == std::set{drivers_choice, Lengths{256, 1, 1}});
    CHECK(std::none_of(launched.begin(), launched.end(), [](const LaunchedRange& range) { return range.has_event; }));
}

TEST_CASE_METHOD(OnModelledDevice, "a search whose timings fail keeps its first shape") {
    cost = narrow_is_fast;
    const Loop loop;
    loop.run(megapixel(), 10);
    driver.failing_function = "query";
    for (int i = 0; i < 300; ++i) loop.kernel(megapixel(), loop.data, 1);
    driver.failing_function.clear();
    loop.run(megapixel(), 300);
    CHECK(driver.events_made == 4);
    CHECK(last_local_size() == usual_guess);
}

TEST_CASE_METHOD(OnModelledDevice, "a first launch is split only where that saves very many groups") {
    const Loop loop{Context(ContextOptions().tune_launches(false))};
    const auto parts_of = [&](const Launch& launch) {
        launched.clear();
        loop.run(launch, 1);
        return launched.size();
    };
    REQUIRE(parts_of(1'000'003) == 2);
    CHECK(launched[0].size == Lengths{999'936, 1, 1});
    CHECK(launched[0].local == Lengths{256, 1, 1});
    CHECK(launched[1].offset == Lengths{999'936, 0, 0});
    CHECK(launched[1].size == Lengths{67, 1, 1});
    CHECK(parts_of(2 * 1'000'003) == 2);
    CHECK(parts_of(Launch(1031, 1031)) == 2);
    for (const Launch& launch :
         {Launch(16'411), Launch(1'000'000), Launch(251 * 4001), Launch(2 * 251 * 4001), Launch(243 * 4001),
          Launch(2 * 16'411), Launch(251, 251), Launch(1031, 1024), Launch(101, 101, 101)}) {
        CHECK(parts_of(launch) == 1);
        CHECK(last_local_size() == drivers_choice);
    }
}

TEST_CASE_METHOD(OnModelledDevice, "a kernel that asks for its global size gets other shapes, but no split") {
    cost = narrow_is_fast;
    const Loop loop(Context(), asks_for_its_size);
    loop.run(megapixel(), 300);
    CHECK(last_local_size() == Lengths{1, 256, 1});
    loop.run(Launch(1031, 1031), 300);
    loop.run(1'000'003, 300);
    CHECK(launched.size() == 900);
    loop.run(Launch(1'000'003).independent(), 1);
    CHECK(launched.size() == 902);
}

TEST_CASE_METHOD(OnModelledDevice, "a kernel that can tell its groups is left alone, and so is a given local size") {
    cost = narrow_is_fast;
    const LoggedContext logged;
    const Loop loop(logged.context, "kernel void scale(global int* data, int factor) { *data = get_local_id(0); }");
    loop.run(megapixel(), 300);
    loop.run(1'000'003, 300);
    CHECK(launched.size() == 600);
    CHECK(local_sizes() == std::set{drivers_choice});
    CHECK_NAMES(logged.log.str(), "launches of scale are not tuned, because it can reach 'get_local_id'");
    launched.clear();
    Loop().run(megapixel().local(64, 2), 300);
    CHECK(local_sizes() == std::set{Lengths{64, 2, 1}});
    CHECK(driver.events_made == 0);
}

TEST_CASE_METHOD(OnModelledDevice, "on a driver that compiles for each local size, changing sizes bring only two") {
    test_driver::pose_as(test_driver::pocl);
    const Loop loop;
    for (const std::size_t prime : {100'003U, 100'019U, 100'043U, 100'049U, 100'057U, 100'069U}) loop.run(prime, 1);
    CHECK(launched.size() == 12);
    CHECK(local_sizes() == std::set{Lengths{256, 1, 1}, Lengths{64, 1, 1}, Lengths{1, 1, 1}});

    loop.run(Launch(255, 255), 1);
    CHECK(last_local_size() == drivers_choice);
    launched.clear();
    for (std::size_t side = 254; side > 100; --side) loop.run(Launch(side, side), 1);
    CHECK(local_sizes() == std::set{Lengths{64, 1, 1}, Lengths{1, 1, 1}});
    launched.clear();
    loop.run(Launch(100, 100), 1);
    CHECK(launched.size() == 1);
    // A size that stays is worth its compile.
    loop.run(Launch(100, 100), 5);
    CHECK(last_local_size() == drivers_choice);
}

TEST_CASE_METHOD(OnModelledDevice, "a shape that the driver refuses costs no launch, and the search goes on") {
    int refusals = 0;
    SECTION("a candidate") {
        cost = [&](const Lengths& local) {
            refusals += local[0] == 16 ? 1 : 0;
            return local[0] == 16 ? 0 : local == Lengths{128, 2, 1} ? 0.25 : 0.5;
        };
        Loop().run(megapixel(), 300);
        CHECK(last_local_size() == Lengths{128, 2, 1});
    }
    SECTION("the first guess") {
        cost = [&](const Lengths&) { return ++refusals, 0.0; };
        Loop().run(megapixel(), 300);
        CHECK(local_sizes() == std::set{drivers_choice});
    }
    SECTION("one that has worked so far") {
        cost = narrow_is_fast;
        const Loop loop;
        loop.run(megapixel(), 200);
        cost = [&](const Lengths&) { return ++refusals, 0.0; };
        loop.run(megapixel(), 100);
        CHECK(last_local_size() == drivers_choice);
    }
    CHECK(driver.launches == 300);
    CHECK(refusals > 0);
    CHECK(refusals <= 2);
}

TEST_CASE_METHOD(OnModelledDevice, "a launch that fails in every shape is reported, and does not end the search") {
    cost = narrow_is_fast;
    const Loop loop;
    for (int i = 0; i < 100; ++i) {
        driver.failing_function = "clEnqueueNDRangeKernel";
        CHECK_THROWS_AS(loop.kernel(megapixel(), loop.data, 1), Error);
        driver.failing_function.clear();
        loop.run(megapixel(), 1);
    }
    CHECK(driver.launches == 100);
    CHECK(last_local_size() == Lengths{1, 256, 1});
}

TEST_CASE_METHOD(OnModelledDevice, "the profile shows the shape in use") {
    cost = narrow_is_fast;
    const Loop loop{Context(ContextOptions().collect_profile())};
    const auto shape_after = [&](const Launch& launch, int count) {
        loop.run(launch, count);
        return loop.context.profile().rows.at(0).local_size;
    };
    CHECK(shape_after(1 << 20, 1) == "automatic");
    CHECK(shape_after(megapixel(), 300) == "1 x 256");
    CHECK_NAMES(loop.context.profile().table(), "scale, in groups of 1 x 256");
    CHECK(shape_after(1'000'003, 1) == "256 and a tail");
}

TEST_CASE_METHOD(OnModelledDevice, "the debug log follows the search, and says why a kernel is not tuned") {
    cost = narrow_is_fast;
    const LoggedContext logged;
    Loop(logged.context).run(megapixel(), 300);
    CHECK(logged.count("launches of scale on 1024 x 1024 work-items now use the local size 16 x 16") == 1);
    CHECK(logged.count("have settled on the local size 1 x 256") == 1);
    CHECK(logged.count("not tuned") == 0);
    Program::from_binaries(logged.context, Program(logged.context, scale_code).binaries()).kernel();
    CHECK(logged.count("are not tuned, because its source is not known") == 1);

    const auto log_of_a_new_kernel = [] {
        const LoggedContext fresh;
        kernel_from(scale_code, {}, fresh.context);
        return fresh.log.str();
    };
    test_driver::pose_as(test_driver::rusticl);
    driver.driver_version = "22.3.6";
    CHECK_NAMES(log_of_a_new_kernel(), "are not tuned, because the driver gives no times");
    const ScopedVariable off("CLWRAP_TUNE", "0");
    CHECK_NAMES(log_of_a_new_kernel(), "are not tuned, because self-tuning is off");
}

TEST_CASE_METHOD(OnModelledDevice, "every driver is tuned, and a settled launch takes no timestamps") {
    test_driver::pose_as(GENERATE(test_driver::nvidia, test_driver::amd, test_driver::intel_gpu, test_driver::rusticl));
    cost = narrow_is_fast;
    Loop().run({1024, 1024}, 3000);
    CHECK(narrow_is_fast(last_local_size()) < 0.3);
    for (const LaunchedRange& range : launched) REQUIRE(range.has_timestamps == range.has_event);
    CHECK_FALSE(launched.back().has_timestamps);
}

TEST_CASE_METHOD(OnModelledDevice, "a short run tries no shape where each one costs a compile") {
    const bool compiles = GENERATE(false, true);
    test_driver::pose_as(!compiles ? test_driver::amd : GENERATE(test_driver::clvk, test_driver::on_direct3d));
    Loop().run({1024, 1024}, 400);
    CHECK((local_sizes().size() == 1) == compiles);
}
