#pragma once

#include <algorithm>
#include <array>
#include <climits>
#include <clwrap/clwrap.hpp>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <optional>
#include <random>
#include <sstream>
#include <string>
#include <vector>

#include "support/catch.hpp"

using namespace clwrap;
using namespace std::string_literals;
namespace fs = std::filesystem;

// Catch2 2 has no skipping. tests/drivers/matrix.sh reads these lines, and fails if a test ran on no driver.
#define SKIP_UNLESS(condition, reason)                                                                    \
    if (!(condition)) {                                                                                   \
        std::printf("SKIPPED [%s] %s\n", Catch::getResultCapture().getCurrentTestName().c_str(), reason); \
        return;                                                                                           \
    }

/// The message of the `Kind` that `expression` throws. Fails the test if it throws none.
#define MESSAGE_OF(Kind, ...) message_of<Kind>([&] { (void)(__VA_ARGS__); })

template <class Kind, class Action>
std::string message_of(Action&& action) {
    try {
        action();
    } catch (const Kind& error) {
        return error.what();
    }
    FAIL("nothing was thrown");
    return {};
}

/// Checks that `message` holds each of the facts.
#define CHECK_NAMES(message, ...) check_names(__FILE__, __LINE__, message, {__VA_ARGS__})

inline void check_names(const char* file, int line, const std::string& message,
                        std::initializer_list<std::string> facts) {
    for (const std::string& fact : facts) {
        INFO(file << ":" << line << ": '" << fact << "' is missing from: " << message);
        CHECK(message.find(fact) != std::string::npos);
    }
}

inline bool holds(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }

/// One context on the driver under test. Without a device every test that needs it fails.
inline const Context& shared_context() {
    static const Context context;
    return context;
}

inline bool under_checker() {
    const char* const check = std::getenv("CLWRAP_CHECK");
    return check != nullptr && check == "all"s;
}

/// How often a stress test repeats: `usual`, or a twentieth of it under the checker, which makes each launch slow.
inline int repetitions(int usual) { return under_checker() ? usual / 20 : usual; }

inline bool running_on(const std::string& driver) {
    const Device device = shared_context().device();
    return holds(device.platform_name() + " " + Platform::of(device).version(), driver);
}

inline bool offers_out_of_order(const Device& device) {
    return (device.info<cl_ulong>(CL_DEVICE_QUEUE_PROPERTIES) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0;
}

inline bool under_wine() {
#ifdef _WIN32
    return std::getenv("WINEPREFIX") != nullptr;
#else
    return false;
#endif
}

inline Kernel kernel_from(const std::string& code, const BuildOptions& options = {},
                          const Context& context = shared_context()) {
    return Program(context, code, options).kernel();
}

inline const char* const saxpy_code = R"(
    kernel void saxpy(float a, global const float* x, global float* y) {
        size_t i = get_global_id(0);
        y[i] += a * x[i];
    })";

inline const Kernel& saxpy() {
    static const Kernel kernel = kernel_from(saxpy_code);
    return kernel;
}

template <class T = int>
std::vector<T> counting(std::size_t count, T first = 0) {
    std::vector<T> values(count);
    std::iota(values.begin(), values.end(), first);
    return values;
}

/// What the program's only kernel writes to the one `T` that it is given.
template <class T = int>
T result_of(const Program& program) {
    std::vector<T> result(1);
    program.kernel()(1, out(result));
    return result[0];
}

inline std::string read_file(const fs::path& path) {
    std::ifstream file(path, std::ios::binary);
    REQUIRE(file.is_open());
    std::ostringstream bytes;
    bytes << file.rdbuf();
    return bytes.str();
}

/// A new folder, removed with all in it at the end of the test.
class TemporaryFolder {
public:
    TemporaryFolder() : path_(fs::temp_directory_path() / ("clwrap-test-" + std::to_string(std::random_device()()))) {
        fs::create_directories(path_);
    }
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder() {
        std::error_code ignored;
        fs::remove_all(path_, ignored);
    }

    const fs::path& path() const { return path_; }
    fs::path operator/(const std::string& name) const { return path_ / fs::u8path(name); }
    fs::path write(const std::string& name, const std::string& bytes) const {
        fs::path file = *this / name;
        fs::create_directories(file.parent_path());
        std::ofstream(file, std::ios::binary) << bytes;
        return file;
    }
    std::vector<fs::path> files(const std::string& extension) const {
        std::vector<fs::path> found;
        for (const auto& entry : fs::recursive_directory_iterator(path_)) {
            if (entry.path().extension() == extension) found.push_back(entry.path());
        }
        return found;
    }

private:
    fs::path path_;
};

/// Sets an environment variable for a scope. An empty value counts as unset.
class ScopedVariable {
public:
    ScopedVariable(const char* name, const std::string& value)
        : name_(name), previous_(std::getenv(name) != nullptr ? std::getenv(name) : "") {
        set(value);
    }
    ScopedVariable(const ScopedVariable&) = delete;
    ScopedVariable& operator=(const ScopedVariable&) = delete;
    ~ScopedVariable() { set(previous_); }

private:
    void set(const std::string& value) const {
#ifdef _WIN32
        _putenv_s(name_, value.c_str());
#else
        setenv(name_, value.c_str(), 1);
#endif
    }

    const char* name_;
    std::string previous_;
};

/// A context whose whole log is kept.
struct LoggedContext {
    std::ostringstream log;
    Context context{ContextOptions().log(log, LogLevel::debug)};

    std::size_t count(const std::string& part) const {
        const std::string text = log.str();
        std::size_t found = 0;
        for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++found;
        return found;
    }
};
