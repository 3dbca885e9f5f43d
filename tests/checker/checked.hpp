#pragma once

#include <mutex>

#include "support/manual.hpp"

#define SKIP_ON_SLOW_DRIVERS() \
    SKIP_UNLESS(!running_on("Oclgrind") && !running_on("rusticl"), "rehearsals take too long on this driver")

/// Drivers compile each kernel anew for each local size, so the tests share a few kernels and steer them by arguments.
inline const char* const checked_code = R"(
    #define COMBINE(T, MIN, MAX) \
        int i = get_global_id(0); \
        T a = x[i], b = x[i + from]; \
        if (how == 0) y[i + to] = a + b; \
        if (how == 1) y[i + to] = MIN(a, b); \
        if (how == 2) y[i + to] = MAX(a, b); \
        if (how == 3) y[i + to] += b; \
        if (how == 4) y[i + to] = b; \
        if (how == 5) y[i + to] = b + (a - a) * y[i + to];
    kernel void floats(global float* x, global float* y, int how, int from, int to) { COMBINE(float, fmin, fmax) }
    kernel void ints(global int* x, global int* y, int how, int from, int to) { COMBINE(int, min, max) }

    kernel void put(global int* y, int value, int stride, int to) { y[(int)get_global_id(0) * stride + to] = value; }
    kernel void wide(global float16* y) { y[get_global_id(0)] = 1; }
    kernel void rows(global const float* x, global float* y, int width, int from, int to) {
        int i = get_global_id(1) * width + get_global_id(0);
        y[i + to * width] = x[i + from * width];
    }
    kernel void look_up(constant int* table, global int* y) { *y = table[1]; }
    kernel void product(global const int* a, global const int* b, global int* y, int last) {
        for (int k = 0; k <= last; ++k) *y += a[k] * b[k];
    }
    kernel void scatter(global const int* places, global int* y) { y[places[get_global_id(0)]] += 1; }
    kernel void total(global const int* x, global int* t) { t[0] = t[0] * 3 + x[get_global_id(0)]; }
    kernel void reverse(global const int* x, global int* y, local int* tile) {
        int i = get_global_id(0), l = get_local_id(0);
        tile[l] = x[i];
        barrier(CLK_LOCAL_MEM_FENCE);
        y[i] = tile[get_local_size(0) - 1 - l];
    }
    kernel void hasty(global const int* x, global int* y, local int* tile) {
        int i = get_global_id(0), l = get_local_id(0);
        tile[l] = x[i];
        y[i] = tile[get_local_size(0) - 1 - l];
    }
    kernel void append(global const int* x, global int* list, global int* count, global int* sum, int from) {
        int value = x[(int)get_global_id(0) + from];
        if (value % 3 == 0) list[atomic_inc(count)] = value;
        atomic_add(sum, value);
    })";

/// What `floats` and `ints` make of `x[i]` and `x[i + from]`, for `y[i + to]`.
namespace how {
constexpr int sum = 0, least = 1, greatest = 2, accumulate = 3, copy = 4, zero_times_old = 5;
}

/// A context under the checker, whose warnings are kept.
class CheckedContext {
public:
    explicit CheckedContext(ContextOptions options = {})
        : context(options.check_all().log(
              [this](const std::string& message) {
                  const std::lock_guard<std::mutex> lock(mutex_);
                  warnings_.push_back(message);
              },
              LogLevel::warning)) {}

    /// The warnings since the last call.
    std::vector<std::string> take() {
        const std::lock_guard<std::mutex> lock(mutex_);
        return std::exchange(warnings_, {});
    }

private:
    std::mutex mutex_;
    std::vector<std::string> warnings_;

public:
    const Context context;
};

/// A test on a new checked context, since a context gives each warning only once. It fails if it leaves a warning that
/// it has not asked for.
struct Checked : CheckedContext {
    static constexpr int n = 256;

    /// Each run of Oclgrind takes a fifth of a second, so only the tests of lines ask for it.
    explicit Checked(ContextOptions options = {}, bool simulates = false)
        : CheckedContext(std::move(options)), oclgrind("CLWRAP_OCLGRIND", simulates ? "on" : "off") {}
    Checked(const Checked&) = delete;
    Checked& operator=(const Checked&) = delete;
    ~Checked() { CHECK(warnings().empty()); }

    Kernel kernel(const char* name) const { return Program(context, checked_code).kernel(name); }

    /// The warnings since the last call, a line each.
    std::string warnings() {
        std::string text;
        for (const std::string& warning : take()) text += warning + "\n";
        return text;
    }

    /// The warning since the last call. Fails the test unless there is exactly one.
    std::string warning() {
        std::vector<std::string> all = take();
        CAPTURE(all);
        CHECK(all.size() == 1);
        all.resize(1);
        return all[0];
    }

    template <class T = int>
    Buffer<T> numbers(std::size_t count = n, Access access = Access::read_write) const {
        return Buffer<T>(context, counting<T>(count, 1), access);
    }

    const ScopedVariable oclgrind;
};

inline bool has_oclgrind() {
#ifdef _WIN32
    return false;
#else
    static const bool found = std::system("command -v oclgrind-kernel >/dev/null") == 0;
    return found;
#endif
}

#define SKIP_WITHOUT_OCLGRIND() \
    SKIP_ON_SLOW_DRIVERS();     \
    SKIP_UNLESS(has_oclgrind(), "oclgrind-kernel is not installed")

/// The same with Oclgrind. Such tests are tagged [simulated].
struct Simulated : Checked {
    explicit Simulated(ContextOptions options = {}) : Checked(std::move(options), true) {}

    /// Builds `code` as the file "faults.cl".
    Program build(const std::string& code) const { return {context, Source::text(code, "faults.cl")}; }
};

/// "faults.cl:12: " for the line of `code` that holds `part`.
inline std::string line_of(const std::string& code, const std::string& part) {
    REQUIRE(holds(code, part));
    const std::string before = code.substr(0, code.find(part));
    return "faults.cl:" + std::to_string(1 + std::count(before.begin(), before.end(), '\n')) + ": ";
}

/// Checks `message` against the one that docs/debugging.md shows under `heading`, and against its whole form.
inline void check_against_debugging_page(const std::string& heading, const std::string& message) {
    check_against_page("debugging.md", heading, message);
    check_against_page("../tests/checker/messages.md", heading, message);
}
