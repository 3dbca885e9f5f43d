// Launches that crash the process or take too long. Those with the tag [once] are left out of the suite.
#include <functional>
#include <thread>

#include "checked.hpp"

#ifdef __linux__
#include <sys/mman.h>

#include <csignal>

namespace endings {

/// What the running test should do, if this is the process that output_of_child() has started; else empty.
std::string childs_task() {
    return std::getenv("CLWRAP_TEST_CHILD") != nullptr ? std::getenv("CLWRAP_TEST_CHILD") : "";
}

/// Runs the test whose name starts with `name` in a process of its own, and returns its output and its status.
/// Meanwhile the shell runs `watch`, in which `$!` is that process and `$log` its output.
std::string output_of_child(const std::string& name, const std::string& task, const std::string& watch = ":") {
    const TemporaryFolder folder;
    const std::string command =
        "log='" + (folder / "log").string() + "'; exec >\"$log\" 2>&1; ulimit -c 0; CLWRAP_TEST_CHILD=" + task + " '" +
        fs::read_symlink("/proc/self/exe").string() + "' '" + name + "*' & " + watch + "; wait $!; echo \"status $?\"";
    CHECK(std::system(command.c_str()) == 0);
    return read_file(folder / "log");
}

void* locked_page = nullptr;
void unlock_page(int /*signal*/) { mprotect(locked_page, 1, PROT_READ | PROT_WRITE); }

}  // namespace endings

TEST_CASE_METHOD(Checked, "checker: a crash on a CPU device first names the kernel") {
    SKIP_ON_SLOW_DRIVERS();
    SKIP_UNLESS(context.device().type() == DeviceType::cpu && sizeof(void*) == 8, "not a 64-bit CPU device");
    const std::string task = endings::childs_task();
    if (task.empty()) {
        const std::string asked = GENERATE("full", "empty", "real", "held");
        const std::string output = endings::output_of_child("checker: a crash on a CPU", asked);
        CHECK_NAMES(output, "clwrap: the process has crashed during a launch of wild(global int* y");
        CHECK_FALSE(holds(output, "status 0"));
        CHECK(holds(output, "argument 0 'y', which is empty") == (asked == "empty"));
        return;
    }
    // Only the real launch has the address that the first one notes, since rehearsals run on copies.
    const Program program(context, R"(
        kernel void note(global int* y, global ulong* address) { *address = (ulong)y; }
        kernel void wild(global int* y, ulong only) { if (only == 0 || only == (ulong)y) y[1L << 58] = 1; })");
    const Buffer<int> y = task == "empty" ? Buffer<int>(context, 0) : numbers();
    cl_ulong address = 0;
    if (task == "real") program.kernel("note")(1, y, out(address));
    const UserEvent gate = context.make_user_event();
    program.kernel("wild")(task == "held" ? Launch(1).after(gate) : Launch(1), y, address);
    gate.complete();
    context.finish();
}

TEST_CASE("checker: a signal that the application handles is no crash", "[.][once]") {
    SKIP_ON_SLOW_DRIVERS();
    if (endings::childs_task().empty()) {
        const std::string output = endings::output_of_child("checker: a signal that the application", "collect");
        CHECK_NAMES(output, "status 0");
        CHECK_FALSE(holds(output, "crashed"));
        return;
    }
    const ScopedVariable oclgrind("CLWRAP_OCLGRIND", "off");
    endings::locked_page = mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    // The log is written during the check of a launch.
    bool is_armed = false;
    const auto touch_page = [&](const std::string&) {
        if (is_armed) *static_cast<volatile int*>(endings::locked_page) = 7;
    };
    const Context context(ContextOptions().check_all().log(touch_page, LogLevel::warning));
    const Kernel put = Program(context, checked_code).kernel("put");
    const Buffer<int> y(context, 16, 0);
    put(16, y, 1, 1, 0);
    is_armed = std::signal(SIGSEGV, endings::unlock_page) != SIG_ERR;
    put({16, 16}, y, 1, 1, 0);
    CHECK(msync(endings::locked_page, 1, MS_ASYNC) == 0);
    CHECK(*static_cast<volatile int*>(endings::locked_page) == 7);
}

TEST_CASE("checker: a kernel that does not end is named", "[.][once]") {
    SKIP_UNLESS(shared_context().device().type() == DeviceType::cpu,
                "an endless kernel could hold up other users of a GPU");
    if (endings::childs_task().empty()) {
        // The child is stopped for most of the time, to spare the processor.
        const std::string watch = "for i in $(seq 200); do grep -q 'ten seconds' \"$log\" && break; "
                                  "sleep 0.3; kill -STOP $!; sleep 1.5; kill -CONT $!; done; kill -KILL $!";
        return CHECK_NAMES(endings::output_of_child("checker: a kernel that does not end", "spin", watch),
                           "clwrap warning: spin(global int* y)", "has not ended after ten seconds");
    }
    const ScopedVariable oclgrind("CLWRAP_OCLGRIND", "off");
    const Context context(ContextOptions().check_all());
    kernel_from("kernel void spin(volatile global int* y) { for (uchar k = 0; k < 256; ++k) *y += k; }", {}, context)(
        1, Buffer<int>(context, 1, 0));
}
#endif

TEST_CASE("checker: a wait that a user event holds names the command that waits", "[.][once]") {
    const std::vector<std::function<void(const Buffer<int>&, const Event&)>> waits = {
        [](const Buffer<int>& y, const Event&) { y.to_vector(); },
        [](const Buffer<int>&, const Event& filled) { filled.wait(); },
        [](const Buffer<int>& y, const Event&) { y.context().finish(); },
    };
    std::vector<std::string> warnings(waits.size());
    std::vector<std::thread> threads;
    threads.reserve(waits.size());
    for (std::size_t i = 0; i < waits.size(); ++i) {
        threads.emplace_back([&, i] {
            CheckedContext checked;
            const Buffer<int> y(checked.context, 4, 0);
            const UserEvent gate = checked.context.make_user_event();
            const Event filled = y.fill(1, after(gate));
            std::thread waiter([&] { waits[i](y, filled); });
            for (int tenths = 0; tenths < 1200 && warnings[i].empty(); ++tenths) {
                std::this_thread::sleep_for(std::chrono::milliseconds(100));
                for (const std::string& warning : checked.take()) warnings[i] += warning;
            }
            gate.complete();
            waiter.join();
        });
    }
    for (std::thread& thread : threads) thread.join();
    for (const std::string& warning : warnings)
        CHECK_NAMES(warning, "ten seconds", "the fill on the default queue still waits for a user event");
}

TEST_CASE_METHOD(Simulated, "checker: a small launch is simulated for as long as it needs", "[.][once]") {
    SKIP_WITHOUT_OCLGRIND();
    const std::string code = R"(
        kernel void late(global int* y, int steps) {
            local int t[64];
            int sum = 0;
            for (int k = 0; k < steps; ++k) sum += k ^ y[0];
            t[get_local_id(0)] = sum;
            y[1 + get_global_id(0)] = t[63 - get_local_id(0)];
        })";
    build(code).kernel()(Launch(64).local(64), numbers(), 6000);
    CHECK_NAMES(warning(), "barrier is missing", line_of(code, "t[63"));
}
