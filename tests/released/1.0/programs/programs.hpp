#pragma once

#include "common.hpp"

inline int result_of(const Program& program) {
    Ints result(1);
    program.kernel("answer")(1, out(result));
    return result[0];
}

inline void write_file(const char* path, const char* text) {
    std::FILE* const file = std::fopen(path, "w");
    CHECK(file != nullptr && std::fputs(text, file) >= 0 && std::fclose(file) == 0);
}

inline void sources(const Context& context) {
    std::filesystem::create_directory("headers");
    write_file("headers/folder.h", "#define FOLDER 1\n");
    for (const char* name : {"a.cl", "b.cl", "c.cl", "d.cl", "e.cl"}) write_file(name, "+ 1000\n");
    Source source;
    source += "#include <folder.h>\n#include \"memory.h\"\nkernel void answer(global int* x) { *x = FOLDER";
    source += Source(std::string("+ MEMORY")) + std::string_view("+ BARE") + Source::text("+ NUMBER + TEXT");
    source += Source::file("a.cl") + Source::files({"b.cl", "c.cl"}) + Source::files(std::vector<std::string>{"d.cl"});
    source += Source::files(std::filesystem::path("e.cl"));
    source += Source::text("+ FLAG + (int)(REAL * 4) + TRUTH + (__OPENCL_C_VERSION__ == 120); }", "end.cl");
    BuildOptions options;
    options.include_dir("headers").header("memory.h", "#define MEMORY 2\n").define("BARE").define("NUMBER", 10);
    options.define("TEXT", "(10 + 10)").define("REAL", 0.5F).define("TRUTH", true).flag("-DFLAG=100 -cl-mad-enable");
    CHECK(result_of(Program(context, source, options.language_version(1, 2))) == 5138);
    CHECK_THROWS(ArgumentError, options.define("not a name"));
}

inline void build_errors(const Context& context) {
    const Source broken = Source::text("\nkernel void f(global int* x) { *x = absent; }", "broken.cl");
    const Result<Program> result = Program::try_build(context, broken);
    const auto& error = dynamic_cast<const BuildError&>(result.error());
    const Diagnostic& first = error.diagnostics().at(0);
    CHECK(error.code() == CL_BUILD_PROGRAM_FAILURE && error.log().find("absent") != std::string::npos);
    CHECK(first.file == "broken.cl" && first.line == 2 && first.column == 37 && first.severity == Severity::error);
    CHECK(first.message.find("absent") != std::string::npos);
    CHECK_THROWS(BuildError, Program(context, Source::file("absent.cl")));
    CHECK(first.to_string() == "broken.cl:2:37: error: " + first.message);
    static_assert(Severity::warning != Severity::note);
}

inline void programs(const Context& context) {
    const char* const code = "kernel void answer(global int* x) { *x = 42; }";
    const Program program(context, code);
    check_native(program, clRetainProgram);
    CHECK(program.kernel_names() == std::vector<std::string>{"answer"} && program.kernel().name() == "answer");
    CHECK(program.context() == context && program.info<cl_uint>(CL_PROGRAM_NUM_DEVICES) == 1);
    for (const Diagnostic& diagnostic : program.diagnostics()) CHECK(diagnostic.severity != Severity::error);
    static_assert(std::is_same_v<std::decay_t<decltype(program.log())>, std::string>);
    CHECK_THROWS(ArgumentError, program.kernel("absent"));

    static_assert(std::is_same_v<Binary, std::vector<unsigned char>>);
    const std::vector<Binary> binaries = program.binaries();
    for (const Program& loaded :
         {Program::from_binaries(context, binaries), Program::from_binaries(context, binaries, {}),
          *Program::try_from_binaries(context, binaries), *Program::try_from_binaries(context, binaries, {})})
        CHECK(result_of(loaded) == 42);

    std::vector<unsigned> bits(1);
    std::vector<float> untyped(1);
    Program::try_build(context, code, BuildOptions().check_arguments(false))->kernel()(1, out(untyped));
    std::memcpy(bits.data(), untyped.data(), 4);
    CHECK(bits[0] == 42);

    for (int round = 0; round < 2; ++round) {
        CHECK(result_of(Program(context, code, BuildOptions().cache("cache"))) == 42 && count_files("cache") == 1);
    }
    CHECK(result_of(Program(context, code, BuildOptions().cache("tiny", 1))) == 42 && count_files("tiny") == 0);
    CHECK(result_of(Program(context, code, BuildOptions().cache())) == 42);
}

inline void linking(const Context& context) {
    const char* const caller = "int value(void); kernel void answer(global int* x) { *x = value(); }";
    const char* const callee = "int value(void) { return N; }";
    const BuildOptions seven = BuildOptions().define("N", 7);
    const CompiledSource first(context, caller), second(context, callee, seven);
    check_native(first, clRetainProgram);
    static_assert(std::is_same_v<std::decay_t<decltype(first.log())>, std::string>);
    CHECK(CompiledSource::try_compile(context, caller));
    const CompiledSource third = *CompiledSource::try_compile(context, callee, seven);
    for (const Program& linked : {Program::link({first, second}), Program::link({first, third}, {}),
                                  *Program::try_link({first, second}), *Program::try_link({first, second}, {})})
        CHECK(result_of(linked) == 7);
}

inline void spirv(const Context& context) {
    // kernel void answer(global uint* x) { *x = constant 1; }, where the specialisation constant is 5 by default.
    // clang-format off
    const std::vector<std::uint32_t> module{
        0x07230203, 0x00010000, 0, 9, 0,
        0x00020011, 4,  0x00020011, 6,                  // OpCapability Addresses, Kernel
        0x0003000E, 2, 2,                               // OpMemoryModel Physical64 OpenCL
        0x0005000F, 6, 6, 0x77736E61, 0x00007265,       // OpEntryPoint Kernel %6 "answer"
        0x00040047, 5, 1, 1,                            // OpDecorate %5 SpecId 1
        0x00040015, 1, 32, 0,  0x00020013, 2,           // %1 = uint, %2 = void
        0x00040020, 3, 5, 1,  0x00040021, 4, 2, 3,      // %3 = global uint*, %4 = void(%3)
        0x00040032, 1, 5, 5,                            // %5 = OpSpecConstant %1 5
        0x00050036, 2, 6, 0, 4,  0x00030037, 3, 7,      // %6 = OpFunction, %7 = OpFunctionParameter
        0x000200F8, 8,  0x0003003E, 7, 5,               // OpLabel, OpStore %7 %5
        0x000100FD,  0x00010038};                       // OpReturn, OpFunctionEnd
    // clang-format on
    const BuildOptions nine = BuildOptions().specialize(1, 9U);
    CHECK(!Program::try_from_spirv(context, std::string("not SPIR-V")));
    if (!available(context.device().supports_spirv(), "SPIR-V")) {
        CHECK_THROWS(UnsupportedError, Program::from_spirv(context, module));
        CHECK(!Program::try_from_spirv(context, module, nine));
        return;
    }
    CHECK(result_of(Program::from_spirv(context, module)) == 5);
    CHECK(result_of(Program::from_spirv(context, module, nine)) == 9);
    CHECK(result_of(*Program::try_from_spirv(context, module, nine)) == 9);
}
