#include "program/parser_properties.hpp"
#include "support/support.hpp"

namespace {

void check_on_random_text(const char* (*property)(std::string_view), const std::vector<std::string>& fragments) {
    std::mt19937 random(7);
    for (int round = 0; round < 3000; ++round) {
        std::string text;
        for (auto pieces = random() % 14; pieces > 0; --pieces)
            text += random() % 10 == 0 ? std::string(1, char(random())) : fragments[random() % fragments.size()];
        const char* const broken = property(text);
        if (broken != nullptr) FAIL(broken << " for " << Catch::Detail::stringify(text));
    }
    SUCCEED();
}

}  // namespace

TEST_CASE("the parsers keep their properties on random text") {
    check_on_random_text(properties::of_selector, {":", ":", "gpu", "CPU", "any", "0", "17", " ", "-", "nvidia"});
    check_on_random_text(properties::of_decoding, {"\r", "\n", "\xEF\xBB\xBF", "\xFF\xFE", "\xFE\xFF", "\0"s, "a",
                                                   "\xD8", "\xDC", "\xC2\xA0", "\x1A"});
    check_on_random_text(properties::of_scanner, {"#", "\n", "\n#", "include", " ", "\"", "<", ">", "/*", "*/", "//",
                                                  "\\", "if", "endif", "define", "'", "?\?/", "%:", "\xC2\xA0"});
    check_on_random_text(properties::of_analysis,
                         {" k ",       " k ",       "(",          ")",           "{",
                          "}",         ";",         "[",          "]",           ",",
                          "\n#if A\n", "\n#else\n", "\n#endif\n", "\n#define M", "##",
                          "\n",        " M ",       "typedef ",   "struct ",     "get_global_id(1)",
                          "="});
    check_on_random_text(properties::of_log, {"error: ", "warning: ", "input.cl", "a.cl", ":", ":7", ": ", "\n",
                                              " <Spelling=", ">", "text", "99999999999999999999"});
}

TEST_CASE("the scanner finds exactly the includes that were planted") {
    const std::vector<std::string> real{"#include \"a\"", "  # include <a>", "/* \n */ #/**/include \\\n\"a\" // b",
                                        "?\?=include \"a\"", "#inc\\\nlude \"a\""};
    const std::vector<std::string> decoys{"// #include \"a\"",     "/*\n#include \"a\"\n*/",
                                          "x #include \"a\"",      "\"\\\n#include <a>\"",
                                          "// \\\n#include \"a\"", "char c = '\"'; /*\n#include \"a\" */",
                                          "s = \"/*\";",           "#define X \\\n#include \"a\""};
    std::mt19937 random(8);
    for (int round = 0; round < 300; ++round) {
        std::string text;
        std::size_t planted = 0, found = 0;
        for (int line = 0; line < 10; ++line) {
            const bool plant = random() % 2 == 0;
            planted += plant ? 1U : 0U;
            text += (plant ? real[random() % real.size()] : decoys[random() % decoys.size()]) + "\n";
        }
        detail::Scan scan;
        scan.read(text);
        for (const detail::Directive& directive : scan.directives)
            found +=
                directive.kind == detail::Directive::Kind::include && directive.operand().substr(1, 1) == "a" ? 1U : 0U;
        INFO(text);
        REQUIRE(found == planted);
    }
}

TEST_CASE("the log parser reads each driver's form") {
    detail::PastedText flat;
    flat.continue_at({"first.cl", 1});
    flat.add({"one\ntwo\n"});
    flat.continue_at({"second.cl", 10});
    const auto read = [&](const char* log) {
        std::vector<Diagnostic> diagnostics;
        detail::parse_log(log, flat, diagnostics);
        return diagnostics.size() == 1 ? diagnostics[0].to_string() : "none";
    };
    CHECK(read("<kernel>:3:18: error: bad\n  x = y;\n      ^") == "first.cl:2:18: error: bad");
    CHECK(read("input.cl:6:1: fatal error: 'x.h' file not found") == "second.cl:11:1: error: 'x.h' file not found");
    CHECK(read("error: first.cl:7:18: bad") == "first.cl:7:18: error: bad");
    CHECK(read("warning: first.cl:7:18 <Spelling=second.cl:1:2>: odd") == "first.cl:7:18: warning: odd");
    CHECK(read("C:\\include\\opencl-c.h:9:2: note: here") == "C:\\include\\opencl-c.h:9:2: note: here");
    CHECK(read("(): Warning: Function f is a kernel, so overriding noinline attribute.") == "none");
}
