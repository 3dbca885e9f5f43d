#include <thread>

#include "support/support.hpp"

namespace {

constexpr const char* reused = "from an earlier build";

std::string writing(const std::string& value) { return "kernel void f(global int* o) { *o = " + value + "; }"; }

}  // namespace

TEST_CASE("a context does not build the same text with the same options again") {
    const LoggedContext logged;
    const std::string code = "typedef int number;\nkernel void f(global number* o) { *o = VALUE; }";
    const auto run = [&](const BuildOptions& options) { return result_of(Program(logged.context, code, options)); };
    CHECK(run(BuildOptions().define("VALUE", 1)) == 1);
    CHECK(run(BuildOptions().define("VALUE", 1)) == 1);
    CHECK(logged.count(reused) == 1);
    CHECK(logged.count("probed") == 1);
    CHECK(run(BuildOptions().define("VALUE", 2)) == 2);
    CHECK(run(BuildOptions().define("VALUE", 1).flag("-cl-mad-enable")) == 1);
    CHECK(run(BuildOptions().define("VALUE", 1).check_arguments(false)) == 1);
    CHECK(logged.count(reused) == 1);
}

TEST_CASE("a changed header is built again, even one that only a later pass includes") {
    const LoggedContext logged;
    const TemporaryFolder folder;
    const Source source =
        Source::file(folder.write("main.cl", "#if 1\n#define H \"value.h\"\n#endif\n#include H\n" + writing("VALUE")));
    folder.write("value.h", "#define VALUE 1");
    CHECK(result_of(Program(logged.context, source)) == 1);
    CHECK(result_of(Program(logged.context, source)) == 1);
    CHECK(logged.count(reused) == 1);
    folder.write("value.h", "#define VALUE 2");
    CHECK(result_of(Program(logged.context, source)) == 2);
}

TEST_CASE("a program with unseen inputs, or whose handle was taken, is not handed out again") {
    const LoggedContext logged;
    for (int i = 0; i < 2; ++i) CHECK(result_of(Program(logged.context, writing("sizeof(__TIME__)"))) == 9);
    const Program first(logged.context, writing("1"));
    cl_program taken = first.native();
    CHECK(Program(logged.context, writing("1")).native() != taken);
    CHECK(logged.count(reused) == 0);
}

TEST_CASE("a context remembers a bounded number of builds, the latest used") {
    const LoggedContext logged;
    const auto build = [&](int number) { return Program(logged.context, writing(std::to_string(number))); };
    for (int i = 0; i < 32; ++i) build(i);
    build(0);
    build(32);
    build(0);
    CHECK(logged.count(reused) == 2);
    CHECK(result_of(build(1)) == 1);
    CHECK(logged.count(reused) == 2);
}

TEST_CASE("programs from one text do not share their variables") {
    const LoggedContext logged;
    const std::string code = "global int count = 0;\nkernel void f(global int* o) { *o = ++count; }";
    BuildOptions options = BuildOptions().language_version(3, 0);
    if (!Program::try_build(logged.context, code, options)) options.language_version(2, 0);
    const Result<Program> first = Program::try_build(logged.context, code, options);
    SKIP_UNLESS(first.has_value(), "no program-scope variables");
    CHECK(result_of(*first) == 1);
    SKIP_UNLESS(result_of(*first) == 2, "the driver does not keep variables between launches");
    const Program second(logged.context, code, options);
    CHECK(second.native() != first->native());
    CHECK(second.kernel().signature().to_string() == "f(global int* o)");
    CHECK(result_of(second) == 1);
    CHECK(result_of(*first) == 3);
}

TEST_CASE("variables are a program's own where the driver takes them without a language version") {
    const std::string code = GENERATE("int calls = 0;\n" + writing("++calls"),
                                      "kernel void f(global int* o) { static int calls; *o = ++calls; }"s);
    std::ostringstream warnings;
    const Context context(ContextOptions().check_all().log(warnings, LogLevel::warning));
    const Result<Program> first = Program::try_build(context, code);
    SKIP_UNLESS(first.has_value(), "no program-scope variables by default");
    SKIP_UNLESS(std::getenv("WORST_CASE_LAYER") == nullptr, "the layer hides which driver breaks the language's rules");
    // A rehearsal would count too.
    CHECK(result_of(*first) == 1);
    CHECK(result_of(Program(context, code)) == 1);
    CHECK(result_of(*first) == 2);
    CHECK(result_of(Program::link({CompiledSource(context, code)})) == 1);
    const TemporaryFolder folder;
    for (int run = 0; run < 2; ++run)
        CHECK(result_of(Program(context, code, BuildOptions().cache(folder.path()))) == 1);
}

TEST_CASE("only real variables keep a kernel from being rehearsed") {
    std::ostringstream warnings;
    const ScopedVariable no_simulation("CLWRAP_OCLGRIND", "off");
    const Context context(ContextOptions().check_all().log(warnings, LogLevel::warning));
    const auto build = [&](const std::string& code) {
        return Program::try_build(context, code,
                                  BuildOptions().flag(running_on("PoCL 3") ? "-cl-std=CL2.0" : "-cl-std=CL3.0"));
    };
    const Result<Program> counter = build("#define MAKE(name) int name;\nMAKE(calls)\n" + writing("++calls"));
    SKIP_UNLESS(counter.has_value(), "no program-scope variables");
    const Result<Program> tables = build("#define MAKE(T) T twice(T x) { return 2 * x; }\nMAKE(int)\n"
                                         "constant int table[] = {3, 5};\nstatic const int one = 1;\n" +
                                         writing("twice(table[get_global_id(0)]) + one"));
    CHECK(result_of(tables.value()) == 7);
    CHECK(warnings.str().empty());
    CHECK(result_of(*counter) == 1);
    CHECK_NAMES(warnings.str(), "cannot be rehearsed", "program-scope variables");
}

TEST_CASE("variables keep their initial values when a binary is taken before the first launch") {
    const Context context;
    const std::string code = "int number = 41;\n" + writing("++number");
    const Result<Program> first = Program::try_build(context, code);
    SKIP_UNLESS(first.has_value(), "no program-scope variables by default");
    SKIP_UNLESS(std::getenv("WORST_CASE_LAYER") == nullptr, "the layer hides which driver breaks the language's rules");
    const Program copy(context, code);
    const Program linked = Program::link({CompiledSource(context, code)});
    const Program loaded = Program::from_binaries(context, linked.binaries());
    const Program loaded_again = Program::from_binaries(context, loaded.binaries());
    for (const Program& program : {*first, copy, linked, loaded, loaded_again}) CHECK(result_of(program) == 42);
}

TEST_CASE("threads take kernels from one remembered program at once") {
    const Context context;
    CHECK(result_of(Program(context, writing("2"))) == 2);
    std::array<Kernel, 3> kernels;
    std::vector<std::thread> threads;
    threads.reserve(kernels.size());
    for (Kernel& kernel : kernels) {
        threads.emplace_back([&context, &kernel] { kernel = Program(context, writing("2")).kernel(); });
    }
    for (std::thread& thread : threads) thread.join();
    for (const Kernel& kernel : kernels) {
        std::vector<int> result(1);
        kernel(1, out(result));
        CHECK(result[0] == 2);
    }
}
