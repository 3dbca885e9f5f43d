#include <cfloat>

#include "support/output.hpp"
#include "support/support.hpp"

namespace {

detail::BuiltProgram& built_of(const Program& program) { return *detail::Internals::state(program).built; }
detail::ContextState& context_of_program(const Program& program) { return *detail::Internals::state(program).context; }

std::string members_in(const Program& program, const char* type) {
    std::string text;
    for (const detail::StructMember& member : built_of(program).members_of(context_of_program(program), type))
        detail::append(text, {member.name, "@", member.offset, " ", member.element.name(), "*", member.count, "; "});
    return text;
}

Source embedding(const std::vector<std::string>& names_and_texts, const char* only = nullptr) {
    using Kind = detail::SourcePart::Kind;
    std::vector<detail::EmbeddedPart> parts{{Kind::embedded_dir, "include", {}}};
    for (std::size_t i = 0; i < names_and_texts.size(); i += 2) {
        parts.push_back({Kind::embedded, names_and_texts[i], names_and_texts[i + 1]});
        if (holds(names_and_texts[i], ".cl")) parts.push_back({Kind::embedded_file, names_and_texts[i], {}});
    }
    const std::string_view wanted = only != nullptr ? only : "";
    return detail::embedded_source(parts.data(), parts.size(), "bundle", only != nullptr ? &wanted : nullptr);
}

/// A module whose kernel `f` takes a pointer, then 32 and 8 bits of integer and four floats, and stores the second.
std::vector<std::uint32_t> module_with_values() {
    enum Id : std::uint32_t {
        t_void = 1,
        t_uint,
        t_char,
        t_float,
        t_float4,
        t_pointer,
        t_function,
        function,
        p0,
        p1,
        p2,
        p3,
        label,
        bound
    };
    std::vector<std::uint32_t> words{0x07230203, 0x00010000, 0, bound, 0};
    const auto add = [&](std::uint32_t opcode, std::initializer_list<std::uint32_t> operands) {
        words.push_back(std::uint32_t(operands.size() + 1) << 16 | opcode);
        words.insert(words.end(), operands);
    };
    for (const std::uint32_t capability : {4U, 6U, 39U}) add(17, {capability});  // Addresses, Kernel, Int8
    add(14, {2, 2});                                                             // MemoryModel Physical64 OpenCL
    add(15, {6, function, 'f'});                                                 // EntryPoint Kernel
    add(19, {t_void});                                                           // TypeVoid
    add(21, {t_uint, 32, 0});                                                    // TypeInt
    add(21, {t_char, 8, 0});                                                     // TypeInt
    add(22, {t_float, 32});                                                      // TypeFloat
    add(23, {t_float4, t_float, 4});                                             // TypeVector
    add(32, {t_pointer, 5, t_uint});                                             // TypePointer CrossWorkgroup
    add(33, {t_function, t_void, t_pointer, t_uint, t_char, t_float4});          // TypeFunction
    add(54, {t_void, function, 0, t_function});                                  // Function
    add(55, {t_pointer, p0});                                                    // FunctionParameter
    add(55, {t_uint, p1});
    add(55, {t_char, p2});
    add(55, {t_float4, p3});
    add(248, {label});  // Label
    add(62, {p0, p1});  // Store
    add(253, {});       // Return
    add(56, {});        // FunctionEnd
    return words;
}

}  // namespace

TEST_CASE("floating literals are exact") {
    const BuildOptions options = BuildOptions().define("A", 0.1).define("B", -0.0F).define("C", DBL_TRUE_MIN);
    CHECK(detail::Internals::state(options).macro_lines ==
          std::vector<std::string>{"#define A 0x1.999999999999Ap-4\n", "#define B (-0x0.0p0f)\n",
                                   "#define C 0x0.0000000000001p-1022\n"});
}

TEST_CASE("a file that two embeddings hold must be the same in both") {
    const Source one = embedding({"k.cl", "#pragma once\nkernel void f(global int* o) { *o = 1; }"});
    CHECK(result_of(Program(shared_context(), one + one)) == 1);
    CHECK_NAMES(MESSAGE_OF(BuildError, Program(shared_context(), one + embedding({"k.cl", ""}))),
                "'k.cl' is embedded twice");
}

TEST_CASE("one embedded file of many is picked by the end of its path") {
    const std::vector<std::string> files{
        "kernels/add.cl",  "#include <value.h>\nkernel void f(global int* o) { *o = VALUE; }",
        "include/value.h", "#define VALUE 8",
        "kernels/madd.cl", "/* not closed",
        "old/madd.cl",     ""};
    const Source add = embedding(files, "add.cl");
    CHECK(result_of(Program(shared_context(), add)) == 8);
    CHECK(detail::SourceFiles(detail::Internals::state(add), {}).all.size() == 1);
    CHECK(Program(shared_context(), embedding(files, "old/madd.cl")).kernel_names().empty());
    CHECK_NAMES(MESSAGE_OF(ArgumentError, embedding(files, "dd.cl")), "'dd.cl'", "kernels/add.cl", "old/madd.cl");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, embedding(files, "madd.cl")), "several", "kernels/madd.cl, old/madd.cl");
}

TEST_CASE("the types of values are read from a SPIR-V module") {
    const std::vector<std::uint32_t> words = module_with_values();
    std::string bytes(reinterpret_cast<const char*>(words.data()), 4 * words.size());
    for (int byte_order = 0; byte_order < 2; ++byte_order) {
        std::string names;
        for (const detail::Element& type : detail::SpirvModule(bytes).parameter_types("f")) names += type.name() + " ";
        CHECK(names == "bytes int char float4 ");
        CHECK(detail::SpirvModule(bytes).parameter_types("g").empty());
        for (auto word = bytes.begin(); word != bytes.end(); word += 4) std::reverse(word, word + 4);
    }
    SKIP_UNLESS(shared_context().device().supports_spirv(), "no SPIR-V");
    const Program program = Program::from_spirv(shared_context(), words);
    CHECK(built_of(program).trust == detail::KernelDescription::Trust::types_without_signs);
}

// Hidden from ordinary runs: of the tested drivers only Intel's GPU runtime gives a signature for this module.
// tests/drivers/simulator.sh runs it by its tag.
TEST_CASE("the signature of a SPIR-V kernel has the types of its values", "[.][compiler]") {
    const Signature signature = Program::from_spirv(shared_context(), module_with_values()).kernel().signature();
    REQUIRE(signature.known);

    CHECK(signature.parameters.at(1).size == 4);
    CHECK(signature.parameters.at(2).size == 1);
    CHECK(signature.parameters.at(3).resolved == "float4");
}

TEST_CASE("the members of a struct are found as the device lays them out") {
    const Program program(shared_context(), R"(
        #define N 3
        typedef float real;
        struct Inner { char tag; real weight; };
        typedef struct Inner Alias;
        typedef struct __attribute__((aligned(16))) {
            uchar flag, bytes[N];
        #ifdef NO
            double absent;
        #endif
            float4 position;
            Alias pair[2];
            struct { short low; } part;
            union { int i; float f; } either;
            int grid[2][2];
            char filler[70000];
            int last;
        } Outer;
        kernel void f(global Outer* o, global struct Inner* i) { o->last = i->tag; })");
    CHECK(members_in(program, "struct Inner") == "tag@0 char*1; weight@4 float*1; ");
    CHECK(members_in(program, "Outer") ==
          "flag@0 uchar*1; bytes@1 uchar*3; position@16 float4*1; pair[0].tag@32 char*1; pair[0].weight@36 float*1; "
          "pair[1].tag@40 char*1; pair[1].weight@44 float*1; part.low@48 short*1; either@52 a struct of 4 bytes*1; "
          "grid@56 int*4; filler@72 char*70000; last@70072 int*1; ");
    CHECK(members_in(program, "real").empty());
    CHECK(members_in(program, "Unknown").empty());
}

TEST_CASE("what launches learn is stored beside the cache, under the program's identity") {
    const TemporaryFolder folder;
    const Program cached(shared_context(), saxpy_code, BuildOptions().cache(folder.path()));
    const Program plain(shared_context(), saxpy_code);
    const Program other(shared_context(), saxpy_code, BuildOptions().flag("-cl-mad-enable"));
    CHECK(built_of(cached).identity() == built_of(plain).identity());
    CHECK(built_of(other).identity() != built_of(plain).identity());
    CHECK_FALSE(built_of(plain).learning_store);
    REQUIRE(built_of(cached).learning_store);
    CHECK(built_of(cached).learning_store->save("key", "shape", built_of(cached).cache_limit));
    CHECK(folder.files(".launches").size() == 1);
}

TEST_CASE("kernels are judged from the text that the driver got, also in a wrapped program") {
    const char* code = "kernel void alone(global int* o) { o[get_global_id(0)] = 1; }\nkernel void told(global int* o) "
                       "{ *o = ID(0); }";
    const auto check = [](const Program& program) {
        const auto facts_of = [&](const char* name) {
            program.kernel(name);
            return built_of(program).kernels[built_of(program).find_kernel(name)].facts;
        };
        CHECK(facts_of("alone").notices_groups.empty());
        CHECK_FALSE(facts_of("alone").may_have_uneven_groups);
        CHECK(facts_of("told").notices_groups == "it can reach 'get_local_id'");
    };
    check(Program(shared_context(), code, BuildOptions().define("ID", "get_local_id")));
    cl_program native = detail::driver().CreateProgramWithSource(shared_context().native(), 1, &code, nullptr, nullptr);
    REQUIRE(detail::driver().BuildProgram(native, 0, nullptr, "-D ID=get_local_id", nullptr, nullptr) == CL_SUCCESS);
    check(Program::adopt(native));
}

// The declarations are as NVIDIA's driver 580 writes them.
TEST_CASE("variables are told from the other global memory of PTX") {
    const std::string others = ".global .align 1 .b8 _$_str[6] = {37, 100, 32, 37, 115};\n"
                               ".global .align 4 .b8 __cudart_i2opi_f[24] = {65, 144};\n"
                               ".const .align 4 .b8 t[16] = {1, 0, 0, 0, 5};\n"
                               "\t.param .u64 .ptr .global .align 4 f_param_0\n";
    CHECK_FALSE(detail::ptx_has_variables(others));
    CHECK(detail::ptx_has_variables(others + ".global .align 4 .u32 n;\n"));
    CHECK(detail::ptx_has_variables(".global .align 4 .u32 f_$_n;\n" + others));
}
