#include "support/support.hpp"

namespace {

detail::KernelFacts facts_in(const std::string& code, const char* kernel = "k", bool is_cpp = false) {
    return detail::SourceAnalysis({code}, is_cpp).judge(kernel);
}

/// What the kernel `k` of a program calls.
struct CallsIn {
    const detail::SourceAnalysis analysis;
    const detail::BuiltInCalls calls{&analysis, "k"};

    explicit CallsIn(const std::string& code) : analysis({code}) {}
};

const std::string neighbour =
    "\nkernel void other(global int* p, local int* x) { x[get_group_id(0)] = 0; barrier(1); }\n";

/// Random programs in which it is known which functions can tell their work-group.
class ProgramMaker {
public:
    std::string code = "typedef int number;\n#define CAT(a, b) a##b\n#define CALL(f, x) f(x)\n#define NOTHING\n"
                       "#define NUMBER number\n";
    std::vector<bool> tells;

    explicit ProgramMaker(std::mt19937& random) : random_(random) {
        for (int i = 0; i < 6; ++i) add_function();
    }

private:
    std::size_t below(std::size_t limit) { return random_() % limit; }

    /// A call of the function whose name is `start` and `end` together.
    std::string call(const std::string& start, const std::string& end) {
        const std::string name = start + end, macro = "M" + std::to_string(++macros_);
        switch (below(8)) {
            case 0: return "CAT(" + start + ", " + end + ")(0)";
            case 1: return "CALL(" + name + ", 0)";
            case 2: code += "#define " + macro + " " + name + "\n"; return macro + "(0)";
            case 3:
                code += "#if A\n#define " + macro + "(x) " + name + "(x)\n#else\n#define " + macro + "(x) x\n#endif\n";
                return macro + "(0)";
            case 4: code += "#define " + macro + "X (" + name + ")(0)\n"; return "CAT(" + macro + ", X)";
            case 5: return start + "\\\n" + end + " /* } */ (0)";
            default: return name + "(0)";
        }
    }

    void add_function() {
        const std::string end = "n" + std::to_string(tells.size()), name = "fu" + end, macro = "D" + end;
        bool can_tell = below(6) == 0;
        std::string value = can_tell ? call("get_lo", "cal_id") : "get_global_id(0)";
        for (std::size_t i = 0; i < tells.size(); ++i) {
            if (below(4) != 0) continue;
            value += " + " + call("fu", "n" + std::to_string(i));
            can_tell = can_tell || tells[i];
        }
        tells.push_back(can_tell);
        const std::string body = "{ if (x) { x = '}'; } return " + value + "; }\n";
        switch (below(23)) {
            case 0: code += "int CAT(fu, " + end + ")(int x) " + body; break;
            case 1: code += "number (" + name + ")(number x) " + body; break;
            case 2: code += "number (NOTHING " + name + "(number x)) " + body; break;
            case 3: code += "#define " + macro + " " + name + "\nint " + macro + "(int x) " + body; break;
            case 4: code += "#define " + macro + " int " + name + "(int x)\n" + macro + body; break;
            case 5: code += "#define " + macro + " int " + name + "(int x) " + body + macro + "\n"; break;
            case 6: code += "#define " + macro + "(e) int fu##e(int x) " + body + macro + "(" + end + ")\n"; break;
            case 7:
                code += "#if A\nint " + name + "(int x)\n#else\nint unused(int x);\nint " + name + "(int x)\n#endif\n" +
                        body;
                break;
            case 8: code += "int " + name + "(int x)\n#if B\n{ return 0; }\n#else\n" + body + "#endif\n"; break;
            case 9:
                code += "int " + name + "(int x)\n#if B\n{ return 0; }\n#endif\n#if !B\n" + body + "#endif\n";
                break;
            case 10:
                code += "#if A\nint " + name + "(int x) {\n#else\nint " + name + "(long x) {\n#endif\n" + body + "}\n";
                break;
            case 11: code += "#define " + macro + " }\nint " + name + "(int x) { { " + macro + body + "}\n"; break;
            case 12: code += "int " + name + " NOTHING (int x) <% " + body + "%>\n"; break;
            case 13: code += "int " + name + "(x) int x; " + body; break;
            case 15: code += "int " + name + "(\n#if A\nint x\n#else\nlong x\n#endif\n) " + body; break;
            case 16: code += "#if A\nnumber (" + name + "\n#else\nint (" + name + "\n#endif\n)(int x) " + body; break;
            case 17: code += "#define " + macro + "(T, f) T f(T x) " + body + macro + "(int, " + name + ")\n"; break;
            case 18: code += "NOTHING NUMBER " + name + "(NUMBER x) " + body; break;
            case 19: code += "NUMBER (NOTHING " + name + ")(NUMBER x) " + body; break;
            case 20: code += "#define " + macro + " " + name + "(int x)\nnumber (NOTHING " + macro + ") " + body; break;
            case 14:
                code += "int " + name + "(int);\nstruct S" + end + " { int a; };\nint " + name + "(int x) " + body;
                break;
            default: code += "__attribute__((overloadable)) int " + name + "(int x) " + body;
        }
    }

    std::mt19937& random_;
    int macros_ = 0;
};

}  // namespace

TEST_CASE("what only looks like a work-group does not count against a kernel") {
    for (const std::string code : {
             "kernel void k(global float* p) { p[get_global_id(0)] *= 2; }",
             "kernel void k(global float* _src, float _gain) { _src[get_global_id(0)] *= _gain; }",
             "kernel void k(global float* img_in, int img_step) { img_in[get_global_id(0) * img_step] *= 2; }",
             "#define CAT(a, b) a##b\nkernel void k(global CAT(float, 4)* p) { p[get_global_id(0)] *= 2; }",
             "#define F(x) x##f\nkernel void k(global float* p) { p[get_global_id(0)] *= F(2.0); }",
             "#define UNUSED barrier(1)\ntypedef float real;\nreal twice(real x) { return 2 * x; }\nreal id(real x) { "
             "return get_local_id(0); }\n"
             "kernel void k(global real* x) { x[get_global_id(0)] = twice(1); /* barrier */ }",
             "#if A\n#define KERNEL extern \"C\" kernel\n#endif\n#define ARGS() global int* p\nKERNEL void k(ARGS()) { "
             "p[get_global_id(0)] = 1; }",
         }) {
        INFO(code);
        for (const std::string& program : {code + neighbour, neighbour + code}) {
            const detail::KernelFacts facts = facts_in(program);
            CHECK(facts.notices_groups.empty());
            CHECK_FALSE(facts.notices_range);
            CHECK_FALSE(facts.uses_atomics);
            CHECK_FALSE(facts.prints);
            CHECK_FALSE(facts.has_variables);
            CHECK(CallsIn(program).calls.dimensions_maybe_asked == 1);
            CHECK_FALSE(facts_in(program, "other").notices_groups.empty());
        }
    }
}

TEST_CASE("the way in which one kernel is declared does not count against another") {
    const std::string plain = "kernel void k(global real* x, int n) { int i = get_global_id(0); x[i] = n * TILE; }\n";
    const std::string body = "{ int i = get_local_id(0);\n#if B\nx[i] = n;\n#endif\nbarrier(1); }\n";
    for (
        const std::string& shaped : {
            "kernel void other(global real* x,\n#ifdef A\nreal scale,\n#endif\nint n) " + body,
            "#if A\nkernel void other(global real* x, int n)\n#else\nkernel void other(global real* x, long "
            "n)\n#endif\n" +
                body,
            "#if A\nkernel void other(global real* x, int n) {\n#else\nkernel void other(global real* x, long n) "
            "{\n#endif\n" +
                body + "}\n",
            "real help(real n\n#if A\n, real x)\n#else\n)\n#endif\n" + body + "kernel void other(void) { help(1); }\n",
            "#define WIDE __attribute__((reqd_work_group_size(TILE, 1, 1)))\n#if A\nWIDE\n#endif\nkernel void "
            "other(global real* x, int n) " +
                body,
            "#define WIDE(w) __attribute__((reqd_work_group_size(w, TILE, 1)))\nWIDE(8) kernel void other(global real* "
            "x, int n) " +
                body,
            "#define REAL real\nREAL help(REAL x) { barrier(1); }\nREAL* more(REAL* x, REAL n) { help(*x); }\n"
            "real __attribute__((overloadable)) last(real x) { more(&x, x); }\nkernel void other(void) { last(1); }\n"s,
            "#define MAKE(T) kernel void other(global T* x, int n) { int i = get_local_id(0); x[i] = n; }\nMAKE(float)\n"s,
            "#define MAKE(T) T sum_##T(local T* x, int n) { int i = n; barrier(1); return x[i]; }\n#define BOTH "
            "MAKE(int) MAKE(float)\n"
            "kernel void other(local int* t) { sum_int(t, 1); }\nBOTH\n"s,
        }) {
        const std::string start = "typedef float real;\n#define TILE 8\n";
        for (const std::string& program : {start + shaped + plain, start + plain + shaped}) {
            INFO(program);
            CHECK(facts_in(program).notices_groups.empty());
            CHECK_FALSE(facts_in(program, "other").notices_groups.empty());
        }
    }
    CHECK(facts_in("#define __global__ kernel\n#define __device__\n__device__ int one(void) { return 1; }\n"
                   "__global__ void k(global int* p) { *p = one(); }")
              .notices_groups.empty());
}

TEST_CASE("each name gives its own facts") {
    const auto using_name = [](const std::string& code) {
        return facts_in("kernel void k(global int* p) { " + code + "; }" + neighbour);
    };
    CHECK(using_name("get_global_size(0)").notices_groups.empty());
    CHECK(using_name("get_global_size(0)").notices_range);
    CHECK(using_name("barrier(1)").notices_groups == "it can reach 'barrier'");
    CHECK_FALSE(using_name("barrier(1); get_local_id(0)").notices_range);
    CHECK(using_name("get_num_groups(0)").notices_range);
    CHECK(using_name("atomic_inc(p)").uses_atomics);
    CHECK(using_name("__sync_fetch_and_add(p, 1)").uses_atomics);
    CHECK_FALSE(using_name("__asm volatile(\"\"); __builtin_amdgcn_sbfe(1, 2, 3); amd_bitalign(1, 2, 3)").uses_atomics);
    CHECK(using_name("printf(\"\")").prints);
    for (const char* code : {"local int x", "sub_group_any(1)", "intel_sub_group_shuffle(1, 1)", "arm_get_core_id()",
                             "__asm__(\"\")", "__builtin_amdgcn_workitem_id_x()"})
        CHECK_FALSE(using_name(code).notices_groups.empty());
    CHECK(facts_in("typedef struct __attribute__((packed)) { volatile int n; } Flag;\nkernel void k(global Flag* p) {}")
              .uses_atomics);
    CHECK(facts_in("#define OP(x) at##x\nkernel void k(global int* p) { OP(omic_inc)(p); }").uses_atomics);
    CHECK(facts_in("#define NAME(x) x##_2\nkernel void NAME(k)(void) { get_global_size(0); }" + neighbour, "k_2")
              .notices_groups.empty());
}

TEST_CASE("a function is followed however its name and braces are spelt") {
    const std::string caller = "\nkernel void k(global int* p) { *p = my_id(); }" + neighbour;
    for (const std::string definition :
         {"#define MAKE(end, body) int my_##end(void) { return body; }\nMAKE(id, BODY)",
          "#define NAME(end) my_##end\nint NAME(id)(void) { return BODY; }",
          "#define CAT(a, b) a##b\n#define WITH_C(x) C##x\nint WITH_C(AT(my_, id))(void) { return BODY; }",
          "#define DEF(T, n) T n(void) { return BODY; }\n#define EACH(X) X(unsigned int, my_id)\nEACH(DEF)",
          "#define DEF(T, n) T n(void) { return BODY; }\n#define EACH(X, a, b) X(unsigned int, a##b)\nEACH(DEF, my, "
          "_id)",
          "#define my_def(T, n) T n(void) { return BODY; }\n#define USE(x) x##_def(const int, my_id)\nUSE(my)",
          "#define def_my(T, n) T n(void) { return BODY; }\n#define USE(x) def_##x(const int, my_id)\nUSE(my)",
          "typedef int number;\n#define DEF(nothing) number (my_id nothing)(void)\nDEF() { return BODY; }",
          "#define NOTHING\ntypedef int number;\nnumber (NOTHING my_id)(void) { return BODY; }",
          "#define HEAD static int my_id(void)\n#define INT int\nHEAD; INT __attribute__((unused)) my_id(void) { "
          "return BODY; }",
          "int my_id(void) ?"
          "?< return BODY; ?"
          "?>",
          "#define INLINE __attribute__((always_inline))\nINLINE int my_id(void) { return BODY; }"}) {
        INFO(definition);
        const std::string rest = definition + caller;
        CHECK_FALSE(facts_in("#define BODY get_local_id(0)\n" + rest).notices_groups.empty());
        CHECK(facts_in("#define BODY get_global_id(0)\n" + rest).notices_groups.empty());
    }
}

TEST_CASE("unseen text leaves every doubt, and text that cannot be cut is judged whole") {
    const detail::KernelFacts unseen = facts_in("#include <theirs.h>\nkernel void k(void) {}");
    CHECK_FALSE(unseen.notices_groups.empty());
    CHECK(unseen.prints);
    const std::string unbalanced = "#define END }\nkernel void k(void) { END";
    CHECK(facts_in(unbalanced).notices_groups.empty());
    CHECK_FALSE(facts_in(unbalanced + neighbour).notices_groups.empty());
    CHECK_FALSE(facts_in("kernel void k(void) {}" + neighbour, "k", true).notices_groups.empty());
}

TEST_CASE("the dimensions and images that a kernel asks for") {
    const CallsIn found(R"(
        #define DROP(x)
        float4 at(image2d_t from) { return read_imagef(from, (int2)(get_global_id(2), 0)); }
        kernel void k(image2d_t from, write_only image2d_t to) {
        #if A
            get_global_id(1);
        #endif
            DROP(get_global_id(1));
            write_imageui(to, get_global_id(0), at(from));
        })");
    CHECK(found.calls.dimensions_maybe_asked == 7);
    CHECK(found.calls.dimensions_surely_asked == 1);
    std::string calls;
    for (const detail::ImageCall& call : found.calls.image_calls)
        detail::append(calls, {call.function, "(", call.image, ")"});
    CHECK(calls == "write_imageui(to)read_imagef()");
    CHECK(CallsIn("kernel void k(int d) { get_global_id(d); }").calls.dimensions_maybe_asked == 7);
    CHECK(CallsIn("kernel void k(void) { if (get_work_dim() > 1) get_global_id(1); }").calls.dimensions_surely_asked ==
          0);
    CHECK(CallsIn("#define READ read_imagei\nkernel void k(image2d_t a) { READ(a, 0); read_imagef(a, 0); }")
              .calls.image_calls.empty());
}

TEST_CASE("variables that outlive a launch are told from other declarations") {
    const auto lasting = [](const std::string& code) {
        return facts_in(code + "\nkernel void k(void) {}").has_variables;
    };
    for (const char* code : {"global int n;", "int n = 1, m;", "struct S s;", "int f(void) { static int n; return n; }",
                             "#define T int\nstatic global T n[4];", "global int* p;", "int n, f(void);"}) {
        INFO(code);
        CHECK(lasting(code));
    }
    for (const char* code :
         {"", "constant float t[2] = {1, 2};", "typedef struct { int a; } S;", "struct S { int a; };", "struct S;",
          "enum { A, B };", "int f(int x);", "static inline int f(int x) { return x; }", "const sampler_t s = A | B;",
          "static const int n = 1;", "#define TABLE constant\nTABLE int t[] = {1};",
          "void f(int a,\n#if A\nint b,\n#endif\nint c) {}"}) {
        INFO(code);
        CHECK_FALSE(lasting(code));
    }
}

TEST_CASE("a kernel's private arrays are bounded, and subscripts are not arrays") {
    const auto bytes = [](const std::string& before, const std::string& body) {
        const std::string other = "\nkernel void other(void) { float large[9999]; }";
        return facts_in(before + "\nkernel void k(global float* x, int i) {" + body + "}" + other).private_bytes;
    };
    for (const char* body :
         {"x[i] = 2 * x[i + 1], x[i + 2] = 0;", "float a = x[i], b = a * x[i];",
          "++x[i]; if (i) x[i]++; else x[i] = 1;", "for (int j = 0; j < i; ++j) x[j] = 0;", "local float tile[64][64];",
          "global float* p = x; p[i] = AT(i);", "float4 v = (float4)(x[i], x[i + 1], 0, 0); *x = table[i] + get(x, i);",
          "switch (i) { case ONE: x[i] = 0; }"}) {
        INFO(body);
        CHECK(bytes("#define AT(i) 2 * x[i]\nconstant float table[] = {1, 2};\nenum { ONE = 1 };\n"
                    "float get(global float x[], int i) { return x[i]; }",
                    body) == 0);
    }
    CHECK(bytes("", "int h[512];") == 2048);
    CHECK(bytes("", "float a = x[i], b[3][4] = {{x[i]}}, c[0x10]; { uchar d[5U]; }") == 48 + 64 + 5);
    CHECK(bytes("", "const float w[] = {1, 2, 3};") == 12);
    CHECK(bytes("", "local float* rows[4];") == 32);
    CHECK(bytes("#ifdef A\n#define N 8\n#else\n#define N (2 * 8)\n#endif", "short h[N * N + 1];") == 514);
    CHECK(bytes("float f(int i) { double t[10]; return t[i]; }", "*x = f(i);") == 80);
    CHECK(bytes("#define STACK(name) int name[32]", "STACK(s);") == 128);
    CHECK(bytes("#define RUN(code) code", "RUN(int h[8]; h[i] = 0;)") == 32);
    CHECK(bytes("typedef float real;", "real a[4], b[4];") == 8 * 128);
    CHECK(bytes("#define VEC(t) t##4", "VEC(float) a[4];") == 4 * 128);
    CHECK(bytes("typedef int Row[100];", "Row r;") == 400);
    CHECK(bytes("typedef struct { int h[100]; } S;", "S s[10];") == 400 + 10 * (128 + 400));
    for (const char* body : {"int h[SIZE];", "int h[1 << 12];", "int h[SELF];", "char s[] = \"text\";", "MAKE(h, 4);",
                             "int h[4294967296 * 4294967296];"}) {
        INFO(body);
        CHECK(bytes("enum { SIZE = 4 };\n#define SELF SELF * SELF\n#define MAKE(a, n) int a[n]", body) == SIZE_MAX);
    }
}

TEST_CASE("no function that can tell its work-group is ever called free") {
    std::mt19937 random(13);
    std::size_t unable = 0, judged_free = 0;
    for (int round = 0; round < 400; ++round) {
        const ProgramMaker made(random);
        const detail::SourceAnalysis analysis({made.code});
        for (std::size_t i = 0; i < made.tells.size(); ++i) {
            const bool is_free = analysis.judge("fun" + std::to_string(i)).notices_groups.empty();
            if (made.tells[i] && is_free) FAIL("fun" << i << " in\n" << made.code);
            unable += made.tells[i] ? 0U : 1U;
            judged_free += is_free ? 1U : 0U;
        }
    }
    // About half of the programs hold something that has them judged whole.
    CHECK(judged_free > unable / 3);
}

TEST_CASE("a kernel that uses any of these cannot be split") {
    for (const char* telling : {"get_global_size(0)",
                                "get_local_id(0)",
                                "get_num_groups(0)",
                                "get_global_offset(0)",
                                "get_global_linear_id()",
                                "barrier(0)",
                                "local int x;",
                                "__local int x;",
                                "work_group_reduce_add(1)",
                                "get_sub_group_id()",
                                "async_work_group_copy",
                                "#define C(a, b) a##b\nC(barr, ier)(0)",
                                "#define C(a, b) a %:%: b\nC(barr, ier)(0)",
                                "#define C(a, b) a ?\?=?\?= b\nC(barr, ier)(0)",
                                "get_glo\\\nbal_size(0)",
                                "asm(\"\")",
                                "__nvvm_read_ptx_sreg_tid_x()",
                                "_Z12get_local_idj(0)",
                                "#include <unknown.h>",
                                "#if 0\nget_group_id(0)\n#endif"}) {
        INFO(telling);
        const detail::KernelFacts facts = facts_in("kernel void k(void) {\n"s + telling + "\n}");
        const bool notices = facts.notices_range || !facts.notices_groups.empty();
        CHECK(notices);
    }
}
