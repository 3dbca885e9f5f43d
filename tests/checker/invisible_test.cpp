#include "checked.hpp"
#include "support/output.hpp"

#ifndef _WIN32

TEST_CASE_METHOD(Checked, "checker: a kernel that prints does so once, and is still rehearsed") {
    SKIP_ON_SLOW_DRIVERS();
    const Kernel speak =
        kernel_from(R"(kernel void speak(global int* y, int at) { printf("<%d>\n", at); y[at] = 1; })", {}, context);
    const Buffer<int> y = numbers();
    CHECK(output_to(STDOUT_FILENO, [&] {
              speak(1, y, 1);
              speak(1, y, 2);
              context.finish();
          }) == "<1>\n<2>\n");
    std::string message;
    CHECK(output_to(STDOUT_FILENO, [&] { message = MESSAGE_OF(Error, speak(1, y, 5000)); }) == "<5000>\n");
    CHECK_NAMES(message, "offset 5000");
}

TEST_CASE_METHOD(Checked, "checker: a rehearsal evaluates the arguments of printf, unless it cannot silence that",
                 "[.][once]") {
    SKIP_ON_SLOW_DRIVERS();
    const std::string call = GENERATE(as<std::string>(), "", "int status = ");
    const Kernel speak =
        kernel_from("kernel void f(global int* y) { " + call + R"(printf("<%d>\n", y[256] = 5); })", {}, context);
    std::string message;
    CHECK(output_to(STDOUT_FILENO, [&] { message = MESSAGE_OF(Error, speak(1, numbers())); }) == "<5>\n");
    CHECK_NAMES(message, "offset 256");
    kernel_from("#undef printf\nkernel void f(global int* y) { int printf = 1; *y = printf; }", {}, context)(1,
                                                                                                             numbers());
    CHECK_NAMES(warning(), "cannot be rehearsed", "printf");
}

TEST_CASE("checker: the variable turns it on, and without a log warnings go to standard error") {
    const ScopedVariable check("CLWRAP_CHECK", "all");
    const Kernel put = Program(Context(), checked_code).kernel("put");
    std::vector<int> y(Checked::n + 1);
    CHECK_NAMES(output_to(STDERR_FILENO, [&] { put(Checked::n, out(y), 1, 1, 0); }), "clwrap warning: put(",
                "element 256");
}
#endif

TEST_CASE_METHOD(Checked, "checker: a program-scope variable changes once for each launch") {
    SKIP_ON_SLOW_DRIVERS();
    const char* const code = "global int calls = 0; kernel void tally(global int* y) { *y = ++calls; }";
    Result<Program> program = Program::try_build(context, code, BuildOptions().language_version(2, 0));
    if (!program) program = Program::try_build(context, code, BuildOptions().language_version(3, 0));
    warnings();
    SKIP_UNLESS(program && !running_on("PoCL 3"), "no program-scope variables");
    const Kernel tally = program.value().kernel();
    int calls = 0;
    tally(1, out(calls));
    tally(1, out(calls));
    CHECK(calls == 2);
    CHECK_NAMES(warning(), "tally(", "cannot be rehearsed", "variable");
}

TEST_CASE_METHOD(Checked, "checker: shared virtual memory changes once for each launch") {
    SKIP_ON_SLOW_DRIVERS();
    SKIP_UNLESS(supports_svm(context.device()), "no shared virtual memory");
    const Kernel ints = kernel("ints");
    const Buffer<int> x = numbers();
    SvmVector<int> y(context, n);
    ints(n, x, y, how::accumulate, 0, 0);
    ints(n, x, y, how::accumulate, 0, 0);
    CHECK(y[2] == 6);
    CHECK_NAMES(warning(), "ints(", "cannot be rehearsed", "shared virtual memory");
}

TEST_CASE_METHOD(Checked, "checker: a launch behind a user event returns at once, and what it writes counts") {
    SKIP_ON_SLOW_DRIVERS();
    const Kernel put = kernel("put"), ints = kernel("ints");
    const Buffer<int> x(context, n), y = numbers(), apart = numbers();
    const Queue other = context.make_queue();
    const UserEvent gate = context.make_user_event();
    put(Launch(n).after(gate), x, 7, 1, 0);
    put(n, x, 8, 1, 0);
    check_against_debugging_page("A launch that cannot be rehearsed", warning());
    CHECK_NAMES(MESSAGE_OF(Error, put(Launch(n).on(other), apart, 7, 1, 1)), "offset 256");
    gate.complete();
    ints(n, x, y, how::copy, 0, 0);
    CHECK(y.get(0) == 8);
}

TEST_CASE("checker: the profile counts only what the program asked for") {
    SKIP_ON_SLOW_DRIVERS();
    Checked checked(ContextOptions().collect_profile());
    const Buffer<int> y(checked.context, Checked::n);
    const Kernel put = Program(checked.context, checked_code).kernel("put");
    put(Checked::n, y, 1, 1, 0);
    put(Checked::n, y, 2, 1, 0);
    CHECK(y.get(0) == 2);
    std::vector<std::string> rows;
    for (const ProfileRow& row : checked.context.profile().rows)
        rows.push_back((row.activity == Activity::build ? "build" : row.name) + " " + std::to_string(row.count));
    std::sort(rows.begin(), rows.end());
    CHECK(rows == std::vector<std::string>{"build 1", "put 2", "read 1"});
    CHECK(checked.take().empty());
}

TEST_CASE_METHOD(Checked, "checker: a launch with a raw handle, or behind an unseen event, runs once and says so") {
    SKIP_ON_SLOW_DRIVERS();
    const Buffer<int> x = numbers(), y = numbers();
    const Kernel ints = kernel("ints");
    SECTION("a raw handle") {
        ints(n, x, raw(y.native()), how::accumulate, 0, 0);
        CHECK_NAMES(warning(), "cannot be rehearsed", "'y' is raw()");
    }
    SECTION("an unseen event") {
        cl_event hold = clCreateUserEvent(context.native(), nullptr);
        REQUIRE(clEnqueueMarkerWithWaitList(context.queue().native(), 1, &hold, nullptr) == CL_SUCCESS);
        ints(n, x, y, how::accumulate, 0, 0);
        clSetUserEventStatus(hold, CL_COMPLETE);
        clReleaseEvent(hold);
        CHECK_NAMES(warning(), "cannot be rehearsed", "outside clwrap");
    }
    CHECK(y.get(2) == 6);
}
