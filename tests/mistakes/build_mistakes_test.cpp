#include <clocale>

#include "support/manual.hpp"

namespace {

std::string utf8(const fs::path& path) {
    const auto text = path.generic_u8string();
    return {text.begin(), text.end()};
}

}  // namespace

TEST_CASE("A failed pick names every device") {
    const std::string message = MESSAGE_OF(NoDeviceError, Context(DeviceType::custom));
    for (const Device& device : devices()) CHECK_NAMES(message, device.name() + " (", "does not have type custom");
}

TEST_CASE("A syntax error") {
    check_against_manual(MESSAGE_OF(
        BuildError,
        Program(shared_context(), Source::text("kernel void f(global int* o) {\n    *o = 1 +;\n}", "heat.cl"))));
}

TEST_CASE("A syntax error in a nested header") {
    const TemporaryFolder folder;
    folder.write("outer.h", "// outer\n#include \"inner.h\"\n");
    folder.write("inner.h", "\n\nfloat twice(float x) { return 2 * y; }\n");
    const Source source =
        Source::files({folder.write("first.cl", "// one\n// two\n"),
                       folder.write("second.cl", "#include \"outer.h\"\n\nint f(void) { return z; }\n")});
    const std::string message = MESSAGE_OF(BuildError, Program(shared_context(), source));
    CHECK_NAMES(message, "second.cl:3:22");
    check_against_manual(message);
}

TEST_CASE("A misspelt kernel name") {
    const Program program(shared_context(), "kernel void reduce(int a) {}\nkernel void saxpy(int a) {}");
    check_against_manual(MESSAGE_OF(ArgumentError, program.kernel("saxpi")));
}

TEST_CASE("A bad build option") {
    check_against_manual(
        MESSAGE_OF(BuildError, Program(shared_context(), saxpy_code, BuildOptions().flag("-cl-go-faster"))));
}

TEST_CASE("An include folder with a space or accents, and a header with a byte-order mark") {
    const TemporaryFolder folder;
    folder.write("mes noyaux \xC3\xA9/value.h", "\xEF\xBB\xBF#define VALUE 6");
    const Source source =
        Source::files({folder.write("a.cl", "#include <value.h>"),
                       folder.write("b.cl", "\xEF\xBB\xBFkernel void f(global int* o) { *o = VALUE; }")});
    CHECK(result_of(Program(shared_context(), source, BuildOptions().include_dir(folder / "mes noyaux \xC3\xA9"))) ==
          6);
    CHECK(result_of(Program(shared_context(), source,
                            BuildOptions().flag("-I \"" + utf8(folder / "mes noyaux \xC3\xA9") + "\""))) == 6);
}

TEST_CASE("Missing source files") {
    const std::string message =
        MESSAGE_OF(BuildError, Program(shared_context(), Source::file("common.cl") + Source::file("heat.cl")));
    CHECK_NAMES(message, utf8(fs::current_path() / "heat.cl"));
    check_against_manual(message);
}

TEST_CASE("A floating-point define under a decimal-comma locale") {
    const auto check = [] {
        const Program program(shared_context(), "kernel void f(global float* o) { *o = sizeof(DT) == 4 ? DT : 0; }",
                              BuildOptions().define("DT", 1.2345678e-7f));
        CHECK(result_of<float>(program) == 1.2345678e-7f);
    };
    check();
    const bool found =
        std::setlocale(LC_NUMERIC, "de_DE.UTF-8") != nullptr || std::setlocale(LC_NUMERIC, "German") != nullptr;
    SKIP_UNLESS(found, "no German locale");
    check();
    std::setlocale(LC_NUMERIC, "C");
}

TEST_CASE("Sources as editors save them") {
    const std::string clean =
        "// caf\xC3\xA9\n#define VALUE \\\n  __LINE__\nkernel void f(global int* o) {\n  *o = VALUE;\n}\n";
    const auto with = [&](const std::string& from, const std::string& to) {
        std::string text = clean;
        for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
            text.replace(at, from.size(), to);
        return text;
    };
    std::string little = "\xFF\xFE", big = "\xFE\xFF";
    for (const char c : with("\xC3\xA9", "\xE9")) {
        little += {c, '\0'};
        big += {'\0', c};
    }
    const TemporaryFolder folder;
    for (const std::string& saved : {clean, with("\n", "\r\n"), with("\n", "\r"), with("\xC3\xA9", "\xE9"),
                                     with("}\n", "} // end"), little, big}) {
        CHECK(result_of(Program(shared_context(), Source::file(folder.write("saved.cl", saved)))) == 5);
    }
    CHECK_NAMES(
        MESSAGE_OF(BuildError, Program(shared_context(), Source::file(folder.write("saved.cl", little.substr(2))))),
        "saved.cl", "UTF-16");
}

TEST_CASE("A no-break space or a curly quote in code") {
    check_against_manual(
        MESSAGE_OF(BuildError, Program(shared_context(), "kernel void f(global int* o) {\n    *o =\xC2\xA0"
                                                         "1;\n}")));
    CHECK_NAMES(MESSAGE_OF(BuildError, Program(shared_context(), "\n\nkernel void f(global int* o) { *o = \xE2\x80\x98"
                                                                 "a\xE2\x80\x99; }")),
                "<source>:3:37: error: U+2018, a curly quote");
    CHECK_NAMES(MESSAGE_OF(BuildError, Program(shared_context(), "#define ONE (\xA0"
                                                                 "1)\nkernel void f(global int* o) { *o = ONE; }")),
                "<source>:1", "U+00A0");
    CHECK(result_of(Program(
              shared_context(),
              "// \xC2\xA0\n#if 0\n\xC2\xA0\n#endif\nkernel void f(global int* o) { *o = sizeof(\"\xC2\xA0\"); }")) ==
          3);
}

TEST_CASE("A missing include") {
    const BuildOptions options =
        BuildOptions().header("outer.h", "\n#ifdef __OPENCL_VERSION__\n#include \"absent.h\"\n#endif");
    check_against_manual(
        MESSAGE_OF(BuildError, Program(shared_context(), Source::text("#include \"outer.h\"", "main.cl"), options)));
}

TEST_CASE("Includes in a cycle without guards") {
    BuildOptions options = BuildOptions().header("a.h", "#include \"b.h\"").header("b.h", "\n#include \"a.h\"");
    check_against_manual(
        MESSAGE_OF(BuildError, Program(shared_context(), Source::text("#include \"a.h\"", "main.cl"), options)));
    options.header("b.h", "#if 1\n#include \"a.h\"\n#endif");
    CHECK_NAMES(MESSAGE_OF(BuildError, Program(shared_context(), "#include \"a.h\"", options)),
                "includes itself without end");
}

TEST_CASE("A function of a newer language") {
    const std::string code = "kernel void f(global int* o) { *o = work_group_reduce_add(1); }";
    // Some drivers compile their newest language unless they are asked for another.
    const Result<Program> old = Program::try_build(shared_context(), code, BuildOptions().language_version(1, 2));
    SKIP_UNLESS(!old, "OpenCL C 1.2 has this function here");
    const std::string message = MESSAGE_OF(BuildError, old.value());
    check_against_manual(message);
    const bool builds = Program::try_build(shared_context(), code, BuildOptions().language_version(3, 0)).has_value();
    CHECK_NAMES(message, builds ? "language_version(3, 0)" : "lacks");
    const char* const misspelt = "kernel void f(global int* o) { *o = work_group_sum(1); }";
    CHECK_FALSE(holds(MESSAGE_OF(BuildError, Program(shared_context(), misspelt)), "needs"));
}

TEST_CASE("PoCL's linker lacks a function of the language") {
    SKIP_UNLESS(running_on("PoCL 3"), "only PoCL 3 takes OpenCL C 2.0, and then fails when it links");
    const char* const code = "kernel void f(global int* o) { *o = work_group_reduce_add(1); }";
    CHECK_NAMES(MESSAGE_OF(BuildError, Program(shared_context(), code, BuildOptions().flag("-cl-std=CL2.0"))),
                "work_group_collective_functions");
}

TEST_CASE("A file that is wrapped for C++") {
    const std::string code =
        GENERATE("// For #include.\nR\"(\nkernel void f(int a) {}\n)\"\n", "\nR\"CL(kernel void f(int a) {}\n)CL\";");
    check_against_manual(MESSAGE_OF(BuildError, Program(shared_context(), Source::text(code, "gemm.cl"))));
}
