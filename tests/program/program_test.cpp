#include <cfloat>

#include "support/support.hpp"

TEST_CASE("defines keep their value and type") {
    const BuildOptions options = BuildOptions()
                                     .define("FLAG")
                                     .define("I", INT_MIN)
                                     .define("U", 4000000000U)
                                     .define("L", LLONG_MIN)
                                     .define("NEG", -3)
                                     .define("B", true)
                                     .define("TWICE(x)", "(2 * (x))")
                                     .define("R", 1)
                                     .define("R", 2)
                                     .define("TINY", FLT_MIN)
                                     .define("HUGE_F", -HUGE_VALF)
                                     .flag("-cl-mad-enable -D SUM=\"1 + 2\" -DGONE -UGONE");
    CHECK(result_of(Program(shared_context(), R"(
        #if FLAG && NEG < 0 && !defined(GONE)
        kernel void f(global int* o) {
            *o = I == INT_MIN && sizeof(I) == 4 && U == 4000000000u && sizeof(U) == 4 && L == LONG_MIN && 1-NEG == 4 && B
                && TWICE(R) == 4 && TINY == FLT_MIN && HUGE_F == -INFINITY && SUM == 3;
        }
        #endif)",
                            options)) == 1);
}

TEST_CASE("a define cannot leave its line") {
    for (const char* name : {"", "1A", "A B", "A=1", "A(x", "A(x) y)", "A\n#error"})
        CHECK_THROWS_AS(BuildOptions().define(name, 1), ArgumentError);
    for (const char* value : {"1\n#error", "1\r", "1 \\", "1 /* open", "1 ?\?/"})
        CHECK_THROWS_AS(BuildOptions().define("A", value), ArgumentError);
    CHECK_THROWS_AS(BuildOptions().flag("-DX=\"open"), ArgumentError);
    CHECK_THROWS_AS(BuildOptions().flag("-I"), ArgumentError);
}

TEST_CASE("a program lists its kernels, and keeps its log") {
    const Program program(shared_context(), Source::text("kernel void one(int a) {}", "one.cl") +
                                                Source::text("\n#warning mind\nkernel void two(int a) {}", "two.cl"));
    std::vector<std::string> names = program.kernel_names();
    std::sort(names.begin(), names.end());
    CHECK(names == std::vector<std::string>{"one", "two"});
    CHECK(program.kernel("two").name() == "two");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, program.kernel()), "exactly one", "one", "two");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, Program(shared_context(), "").kernel("f")), "it has none");
    SKIP_UNLESS(!running_on("rusticl") && !running_on("NVIDIA"), "the log of a good build lacks the warnings");
    // A driver's own cache may drop the log, so the text is new each time.
    const Program warned(shared_context(), Source::text("\n#warning mind\nkernel void f(global int* o) { *o = " +
                                                            std::to_string(std::random_device()() >> 1) + "; }",
                                                        "two.cl"));
    CHECK_NAMES(warned.log(), "two.cl:2:2: warning: mind");
    CHECK(warned.diagnostics().at(0).severity == Severity::warning);
}

TEST_CASE("the language version is chosen, or refused by name") {
    CHECK(result_of(Program(shared_context(), "kernel void f(global int* o) { *o = __OPENCL_C_VERSION__; }",
                            BuildOptions().language_version(1, 2))) == 120);
    CHECK_NAMES(
        MESSAGE_OF(UnsupportedError, Program(shared_context(), saxpy_code, BuildOptions().language_version(9, 0))),
        "OpenCL C 9.0", shared_context().device().name());
}

TEST_CASE("binaries come out and go back in") {
    const std::vector<Binary> binaries =
        Program(shared_context(), "kernel void f(global int* o) { *o = 11; }").binaries();
    CHECK(result_of(Program::from_binaries(shared_context(), binaries)) == 11);
    CHECK_THROWS_AS(Program::from_binaries(shared_context(), {}), ArgumentError);
    CHECK_THROWS_AS(Program::from_binaries(shared_context(), {Binary()}), ArgumentError);
}

TEST_CASE("sources are compiled apart and linked, with their checks") {
    const Context& context = shared_context();
    SKIP_UNLESS(!under_wine(), "Wine 8 has no clCompileProgram");
    const CompiledSource library(context, "float twice(float x) { return 2 * x; }");
    const CompiledSource user(context, "typedef float real;\nfloat twice(float x);\nkernel void idle(void) {}\nkernel "
                                       "void f(real a, global float* o) { *o = twice(a); }");
    const Kernel kernel = Program::link({library, user}).kernel("f");
    std::vector<float> o(1);
    kernel(1, 4, out(o));
    CHECK(o[0] == 8);
    CHECK_NAMES(MESSAGE_OF(BuildError, CompiledSource(context, Source::text("\noops", "part.cl"))), "compiling part.cl",
                "part.cl:2");
    CHECK_THROWS_AS(Program::link({}), ArgumentError);
    CHECK_NAMES(MESSAGE_OF(ArgumentError, Program::link({library}, BuildOptions().flag("-create-library"))),
                "executable");
}

TEST_CASE("the options that sources were compiled with can be given to the link too") {
    SKIP_UNLESS(!under_wine(), "Wine 8 has no clCompileProgram");
    const BuildOptions options = BuildOptions().flag("-cl-std=CL1.2 -cl-mad-enable -cl-fast-relaxed-math -w");
    const CompiledSource library(shared_context(), "uint twice(uint x) { return 2 * x; }", options);
    const CompiledSource user(shared_context(), "uint twice(uint x);\nkernel void f(global int* o) { *o = twice(7); }",
                              options);
    CHECK(result_of(Program::link({library, user}, options)) == 14);
}

TEST_CASE("the size of a struct is probed beyond 16 bits") {
    const Kernel kernel =
        kernel_from("typedef struct { float v[20000]; } Large;\ntypedef struct { char v[65535]; } Edge;\n"
                    "kernel void f(global Large* a, global Edge* b) { a->v[0] = b->v[0]; }");
    CHECK(kernel.signature().parameters.at(0).size == 80000);
    CHECK(kernel.signature().parameters.at(1).size == 65535);
}

TEST_CASE("a program that links only when it is optimised is still probed") {
    const std::string code =
        "typedef int number;\ninline int one(void) { return 1; }\nkernel void f(global number* o) { *o = one(); }";
    const Result<Program> program = Program::try_build(shared_context(), code);
    SKIP_UNLESS(program.has_value(), "the driver does not inline the call");
    CHECK(program->kernel().signature().parameters.at(0).resolved == "int");
}

namespace {

/// `kernel void put(global uint* o) { *o = C; }`, where C is specialisation constant 7, by default 5.
std::vector<std::uint32_t> spirv_module() {
    enum Id : std::uint32_t { t_void = 1, t_uint, t_pointer, t_function, constant, function, parameter, label, bound };
    std::vector<std::uint32_t> words{0x07230203, 0x00010000, 0, bound, 0};
    const auto add = [&](std::uint32_t opcode, std::initializer_list<std::uint32_t> operands) {
        words.push_back(std::uint32_t(operands.size() + 1) << 16 | opcode);
        words.insert(words.end(), operands);
    };
    add(17, {4});                                // Capability Addresses
    add(17, {6});                                // Capability Kernel
    add(14, {2, 2});                             // MemoryModel Physical64 OpenCL
    add(15, {6, function, 0x00747570});          // EntryPoint Kernel "put"
    add(71, {constant, 1, 7});                   // Decorate SpecId 7
    add(19, {t_void});                           // TypeVoid
    add(21, {t_uint, 32, 0});                    // TypeInt
    add(32, {t_pointer, 5, t_uint});             // TypePointer CrossWorkgroup
    add(33, {t_function, t_void, t_pointer});    // TypeFunction
    add(50, {t_uint, constant, 5});              // SpecConstant
    add(54, {t_void, function, 0, t_function});  // Function
    add(55, {t_pointer, parameter});             // FunctionParameter
    add(248, {label});                           // Label
    add(62, {parameter, constant});              // Store
    add(253, {});                                // Return
    add(56, {});                                 // FunctionEnd
    return words;
}

}  // namespace

TEST_CASE("SPIR-V runs, with specialisation constants") {
    const Context& context = shared_context();
    std::vector<std::uint32_t> words = spirv_module();
    if (!context.device().supports_spirv())
        CHECK_NAMES(MESSAGE_OF(UnsupportedError, Program::from_spirv(context, words)), "SPIR-V",
                    context.device().name());
    SKIP_UNLESS(context.device().supports_spirv(), "no SPIR-V");
    CHECK(result_of(Program::from_spirv(context, words)) == 5);
    CHECK(result_of(Program::from_spirv(context, words, BuildOptions().specialize(7, 42U))) == 42);
    CHECK_NAMES(MESSAGE_OF(ArgumentError, Program::from_spirv(context, words, BuildOptions().specialize(8, 1U))),
                "constant 8");
    words.pop_back();
    CHECK_NAMES(MESSAGE_OF(ArgumentError, Program::from_spirv(context, words)), "not a whole SPIR-V module");
}
