#include "support/support.hpp"

namespace {

const std::string writes_value = "\nkernel void f(global int* o) { *o = VALUE; }\n";

/// The value of VALUE after `code`, as a file in `folder`.
int value_after(const TemporaryFolder& folder, const std::string& code, const BuildOptions& options = {},
                const Context& context = shared_context()) {
    return result_of(Program(context, Source::file(folder.write("main.cl", code + writes_value)), options));
}

std::string where_it_fails(const Source& source, const BuildOptions& options = {}) {
    try {
        const Program program(shared_context(), source, options);
    } catch (const BuildError& error) {
        for (const Diagnostic& diagnostic : error.diagnostics()) {
            if (diagnostic.severity == Severity::error)
                return diagnostic.file.substr(diagnostic.file.rfind('/') + 1) + ":" + std::to_string(diagnostic.line);
        }
        return error.what();
    }
    return "nowhere";
}

}  // namespace

TEST_CASE("includes mean what they mean to a compiler") {
    const TemporaryFolder folder;
    folder.write("once.h", "#pragma once\nint once(void) { return 1; }");
    folder.write("guarded.h", "// first\n#if !defined(G_H)\n#define G_H\n#include \"sub/inner.h\"\nint guarded(void) { "
                              "return 2; }\n#endif\n");
    folder.write("sub/inner.h", "#pragma once\n#include \"../guarded.h\"\n#include \"./near.h\"\n");
    folder.write("sub/near.h", "#define NEAR 4");
    folder.write("near.h", "#error the wrong one");
    folder.write("twice.h", "+ TERM \\");
    folder.write("again.h", "#ifndef AGAIN\n#define AGAIN\n+ 100\n#endif");
    CHECK(value_after(folder, R"(
        #if 0
        #include "once.h"
        #include "absent.h"
        #endif
        /*
        #include "absent.h"
        */ // #include "absent.h" \
        #include "absent.h"
        # /* odd */ include \
            "once.h"
        #include "./once.h"
        #include "guarded.h"
        %:include "guarded.h"
        int sum(void) { return 0
        #define TERM 8
        #include "twice.h"
        #undef TERM
        #define TERM 16
        #include "twice.h"
        #include "again.h"
        #include "again.h"
        #undef AGAIN
        #include "again.h"
        ; }
        #if __has_include("once.h") && !__has_include("absent.h")
        #define VALUE once() + guarded() + NEAR + sum()
        #endif)") == 231);
}

TEST_CASE("a guard that is defined from outside hides its header's includes") {
    const TemporaryFolder folder;
    folder.write("inner.h", "#pragma once\n#define VALUE 3");
    for (const std::string guard : {"M_PI_F", "MINE"}) {
        folder.write("outer.h", "#ifndef " + guard + "\n#define " + guard + "\n#include \"inner.h\"\n#endif");
        CHECK(value_after(folder, "#include \"outer.h\"\n#include \"inner.h\"", BuildOptions().define("MINE")) == 3);
    }
}

TEST_CASE("a header that many conditions might include is there under the true one") {
    const TemporaryFolder folder;
    folder.write("large.h", "#pragma once\n#include \"inner.h\"\n//" + std::string(200000, 'x'));
    folder.write("inner.h", "#pragma once\n#define VALUE 4\n//" + std::string(200000, 'x'));
    std::string code;
    for (int i = 0; i < 100; ++i) code += "#if CHOICE == " + std::to_string(i) + "\n#include \"large.h\"\n#endif\n";
    const LoggedContext logged;
    CHECK(value_after(folder, code, BuildOptions().define("CHOICE", 90), logged.context) == 4);
    CHECK(logged.count("again") == 1);
}

TEST_CASE("includes are named by macros") {
    const TemporaryFolder folder;
    folder.write("a.h", "#define VALUE 1");
    folder.write("b.h", "#define VALUE 2");
    folder.write("next.h", "#define NEXT <b.h>");
    const LoggedContext logged;
    CHECK(value_after(folder, "#include NAME", BuildOptions().define("NAME", "\"a.h\""), logged.context) == 1);
    CHECK(logged.count("again") == 0);
    CHECK(value_after(
              folder,
              "#ifdef __OPENCL_VERSION__\n#define NAME \"b.h\"\n#else\n#define NAME \"a.h\"\n#endif\n#include NAME") ==
          2);
    CHECK(value_after(folder, "#define S(x) #x\n#include S(next.h)\n#include NEXT",
                      BuildOptions().include_dir(folder.path())) == 2);
}

TEST_CASE("the operator forms of the preprocessor see the same files") {
    SKIP_UNLESS(!under_wine(), "the host's driver cannot follow a Windows path");
    const TemporaryFolder folder;
    folder.write("sub/once.h", "_Pragma(\"once\")\nint once(void) { return 5; }");
    CHECK(value_after(folder, R"(
        #define H "once.h"
        #define HAS(x) __has_include(x)
        #if __has_include(H) && HAS(<once.h>) && !HAS("absent.h")
        #include H
        #include H
        #define VALUE once()
        #endif)",
                      BuildOptions().include_dir(folder / "sub")) == 5);
}

TEST_CASE("a header may include itself under a condition") {
    const TemporaryFolder folder;
    std::string header;
    for (int level = 5; level >= 1; --level)
        header += (level == 5 ? "#if" : "#elif") + " defined(L"s + std::to_string(level) + ")\n" +
                  (level == 5 ? "" : "#define L" + std::to_string(level + 1) + "\n+ 1\n#include \"self.h\"\n");
    folder.write("self.h", header + "#endif\n");
    CHECK(value_after(folder,
                      "#define L1\nint depth(void) { return 0\n#include \"self.h\"\n; }\n#define VALUE depth()") == 4);
}

TEST_CASE("headers that include one another stay linear") {
    const TemporaryFolder folder;
    const auto flat_size = [&](const std::string& code) {
        const Program program(shared_context(), Source::file(folder.write("main.cl", code + writes_value)));
        CHECK(result_of(program) == 999);
        return program.info<std::string>(CL_PROGRAM_SOURCE).size();
    };
    for (int i = 0; i < 1000; ++i) {
        std::string text =
            "#ifndef H" + std::to_string(i) + "\n#define H" + std::to_string(i) + " " + std::to_string(i) + "\n";
        for (const int other : {i + 1, i + 2, i / 2, 999 - i})
            text += "#include \"h" + std::to_string(other % 1000) + ".h\"\n";
        folder.write("h" + std::to_string(i) + ".h", text + "#endif\n");
    }
    CHECK(flat_size("#include \"h0.h\"\n#define VALUE H999") < 1'000'000);
    CHECK(flat_size("#ifdef NO\n#include \"h990.h\"\n#endif\n#ifdef __OPENCL_VERSION__\n#include "
                    "\"h0.h\"\n#endif\n#define VALUE H999") < 4'000'000);
}

TEST_CASE("sources past the limits are refused") {
    BuildOptions deep, doubling;
    for (int i = 0; i < 2100; ++i) deep.header(std::to_string(i), "#include \"" + std::to_string(i + 1) + "\"");
    CHECK_NAMES(MESSAGE_OF(BuildError, Program(shared_context(), "#include \"0\"", deep)), "limit of 2000");
    for (int i = 0; i < 40; ++i)
        doubling.header(std::to_string(i),
                        "#include \"" + std::to_string(i + 1) + "\"\n#include \"" + std::to_string(i + 1) + "\"");
    doubling.header("40", "// " + std::string(100000, 'x'));
    CHECK_NAMES(MESSAGE_OF(BuildError, Program(shared_context(), "#include \"0\"", doubling)), "limit of 64 MiB");
    CHECK_NAMES(MESSAGE_OF(BuildError, Program(shared_context(), std::string((64 << 20) + 1, ' '))), "limit of 64 MiB");
}

TEST_CASE("diagnostics carry the user's own file and line") {
    const BuildOptions options = BuildOptions()
                                     .define("A", 1)
                                     .header("h.h", "#pragma once\n\nint h(void);\n")
                                     .header("open.h", "\n#if 1\n")
                                     .header("comment.h", "/* open");
    const std::string bad = "kernel void f(global int* o) { *o = oops; }";
    CHECK(where_it_fails(Source::text("#include \"h.h\"\n#include \"h.h\"\n" + bad, "a.cl"), options) == "a.cl:3");
    CHECK(where_it_fails(Source::text("#if 0\n#include \"h.h\"\n#else\n" + bad + "\n#endif", "a.cl"), options) ==
          "a.cl:4");
    CHECK(where_it_fails(Source::text("\n\n", "first.cl") + Source::text("\n" + bad, "input.cl"), options) ==
          "input.cl:2");
    CHECK(where_it_fails(Source::text("\n#line 70 \"made.in\"\n#include \"h.h\"\n" + bad), options) == "made.in:71");
    CHECK(where_it_fails(Source::text("#define M oops\n\nkernel void f(global int* o) { *o = M; }",
                                      "a \"b\\ c:1.cl")) == "a \"b\\ c:1.cl:3");
    CHECK(where_it_fails("#include \"open.h\"", options) == "open.h:2");
    CHECK(where_it_fails("#ifndef NO\n#include \"comment.h\"\n#endif", options) == "comment.h:1");
    CHECK(result_of(Program(
              shared_context(),
              "#ifdef NO\n#include \"comment.h\"\n#endif\n#include \"h.h\"\n#define VALUE __LINE__" + writes_value,
              options)) == 6);
    CHECK_NAMES(MESSAGE_OF(BuildError, Program(shared_context(), "heat.cl")), "Source::file(\"heat.cl\")");
}

TEST_CASE("include_next goes on along the search path") {
    const TemporaryFolder folder;
    folder.write("first/n.h", "#include_next <n.h>\n+ 10");
    folder.write("second/n.h", "#include_next \"n.h\"\n+ 200");
    folder.write("third/n.h", "3000");
    const BuildOptions options =
        BuildOptions().include_dir(folder / "first").include_dir(folder / "second").include_dir(folder / "third");
    CHECK(value_after(folder, "enum { VALUE =\n#include <n.h>\n};", options) == 3210);
}

TEST_CASE("the text of a warning starts no comment") {
    const TemporaryFolder folder;
    folder.write("value.h", "#define VALUE 6");
    CHECK(value_after(folder, "#warning kernels/*.cl are old\n#include \"value.h\"") == 6);
}

TEST_CASE("errors follow a preprocessor's line markers") {
    CHECK(where_it_fails(Source::text("# 1 \"pre.cl\"\n# 40 \"util.cl\" 1\n\nint = ;\n", "pre.cl")) == "util.cl:41");
    // A driver that ignores #line gives the real line.
    const std::string conditional =
        where_it_fails(Source::text("#if 1\n#line 50 \"made.cl\"\nint = ;\n#endif\n", "u.cl"));
    CHECK((conditional == "made.cl:50" || conditional == "u.cl:3"));
}

TEST_CASE("a no-break space before a directive is named") {
    const std::string code = "\n\xC2\xA0#ifdef A\n#endif\nkernel void f(global int* o) {}";
    CHECK_NAMES(MESSAGE_OF(BuildError, Program(shared_context(), Source::text(code, "u.cl"))), "u.cl:2",
                "no-break space");
}

TEST_CASE("an open conditional names the files that include its own") {
    CHECK_FALSE(holds(MESSAGE_OF(BuildError, Program(shared_context(), "#if 1\n")), "included from"));
    const std::string nested =
        MESSAGE_OF(BuildError, Program(shared_context(), "\n#include \"h\"", BuildOptions().header("h", "#if 1\n")));
    CHECK_NAMES(nested, "h:1:1: error", "included from <source>:2");
    CHECK_FALSE(holds(nested, "included from h"));
}

TEST_CASE("one path is a list of files, and a null text is no define") {
    const TemporaryFolder folder;
    CHECK(result_of(Program(shared_context(), Source::files(folder.write("a.cl", "#define VALUE 2" + writes_value)))) ==
          2);
    const char* const null = nullptr;
    CHECK_NAMES(MESSAGE_OF(ArgumentError, BuildOptions().define("V", null)), "'V'", "null");
}

TEST_CASE("includes whose names macros compute take one pass") {
    const TemporaryFolder folder;
    folder.write("dir/a.h", "#define A 1");
    folder.write("dir/b2.h", "#define B 20");
    folder.write("other/a.h", "#define C 300");
    folder.write("dir/1.e.h", "#define D 4000");
    const LoggedContext logged;
    CHECK(value_after(folder, R"(
        #define QUOTE(x) #x
        #define PATH(x) QUOTE(x)
        #define JOIN(x, y) x ## y
        #define ANGLED <DIR/JOIN(b, 2).h>
        #define e wrong
        #ifdef __OPENCL_VERSION__
        #include PATH(DIR/a.h)
        #include ANGLED
        #include PATH( DIR/1.e.h )
        #endif
        #undef DIR
        #define DIR other
        #include PATH(DIR/a.h)
        #define VALUE A + B + C + D)",
                      BuildOptions().flag("-D DIR=dir").include_dir(folder.path()), logged.context) == 4321);
    CHECK(logged.count("again") == 0);
}

TEST_CASE("a computed include follows the macros that the host cannot be sure of") {
    const TemporaryFolder folder;
    const std::string quote = "#define QUOTE(x) #x\n#define PATH(x) QUOTE(x)\n";
    folder.write("CL_VERSION_1_0/v.h", "/* not closed");
    folder.write("100/v.h", "#define VALUE 1");
    CHECK(value_after(folder, quote + "#include PATH(CL_VERSION_1_0/v.h)") == 1);

    folder.write("a/v.h", "#define VALUE 2");
    folder.write("b/v.h", "#define VALUE 3");
    folder.write("choice.h", "#pragma once\n#undef DIR\n#define DIR a");
    for (const std::string choice :
         {"#define DIR b\n#ifdef NO\n#undef DIR\n#define DIR a\n#endif",
          "#if 1\n#include \"choice.h\"\n#endif\n#undef DIR\n#define DIR b\n#include \"choice.h\"",
          "#define DIR b\n_Pragma(\"push_macro(\\\"DIR\\\")\")\n#undef DIR\n#define DIR "
          "a\n_Pragma(\"pop_macro(\\\"DIR\\\")\")"}) {
        INFO(choice);
        CHECK(value_after(folder, quote + choice + "\n#include PATH(DIR/v.h)") == 3);
    }
}

TEST_CASE("a computed include may join a parameter and a word") {
    const TemporaryFolder folder;
    folder.write("fast_path.h", "#define VALUE 4");
    CHECK(value_after(folder, "#define QUOTE(x) #x\n#define HEADER(x) QUOTE(x##_path.h)\n#include HEADER(fast)") == 4);
}

TEST_CASE("__has_include looks beside the file that asks, and not beside the main one") {
    const TemporaryFolder folder;
    folder.write("config.h", "");
    folder.write("lib/sibling.h", "");
    folder.write("lib/opt.h", R"(
        #define HAS(x) __has_include(x)
        #if __has_include("config.h") || HAS("config.h") || !HAS("sibling.h")
        #define OPTION 1
        #else
        #define OPTION 2
        #endif)");
    CHECK(value_after(folder,
                      "#include \"opt.h\"\n#if __has_include(\"config.h\") && !__has_include(<config.h>)\n#define "
                      "VALUE OPTION\n#endif",
                      BuildOptions().include_dir(folder / "lib")) == 2);
}

TEST_CASE("#pragma once ends a cycle even where macros are pushed and popped") {
    const TemporaryFolder folder;
    folder.write("a.h", "#pragma once\n#include \"b.h\"\nint a(void) { return 1; }");
    folder.write("b.h", "#pragma once\n#include \"a.h\"\nint b(void) { return 2; }");
    folder.write("types.h", "typedef int number;");
    CHECK(value_after(folder, R"(
        #define N 1
        #pragma push_macro("N")
        #pragma pop_macro("N")
        #ifdef __OPENCL_VERSION__
        #define TYPES "types.h"
        #endif
        #include TYPES
        #include "a.h"
        #define VALUE (number)(a() + b()))") == 3);
}

TEST_CASE("<assert.h> is there in one pass, unless the user has a header of that name") {
    const TemporaryFolder folder;
    const LoggedContext logged;
    const std::string code = "#if __OPENCL_VERSION__\n#include <assert.h>\n#include \"assert.h\"\n#endif\n"
                             "#ifndef VALUE\n#define VALUE (assert(o != 0), __LINE__)\n#endif";
    CHECK(value_after(folder, code, {}, logged.context) == 8);
    CHECK(logged.count("again") == 0);
    CHECK(value_after(folder, code, BuildOptions().header("assert.h", "#define VALUE 3")) == 3);
}

TEST_CASE("__has_include sees a header in memory from behind several macros") {
    const TemporaryFolder folder;
    CHECK(value_after(folder, R"(
        #define HAS(x) __has_include(x)
        #define HAS_CONFIG HAS("config.h")
        #if HAS_CONFIG
        #define VALUE 1
        #else
        #define VALUE 2
        #endif)",
                      BuildOptions().header("config.h", "")) == 1);
}

TEST_CASE("a terminal's colour codes in code are named, and not printed") {
    const std::string message = MESSAGE_OF(
        BuildError, Program(shared_context(), Source::text("\x1B[32mkernel void f(int x) {}\x1B[0m", "u.cl")));
    CHECK_NAMES(message, "u.cl:1:1", "U+001B, a terminal's escape character");
    CHECK_FALSE(holds(message, "\x1B"));
}
