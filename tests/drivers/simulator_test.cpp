// For Intel's GPU runtime on its simulator; simulator.sh says what that shows. No test here looks at a kernel's
// results.
#include "support/support.hpp"

TEST_CASE("the simulated device is a GPU of Intel's") {
    CHECK(shared_context().device().type() == DeviceType::gpu);
    CHECK(running_on("Intel(R) OpenCL"));
}

TEST_CASE("a GPU's compiler gives signatures, and launches are checked against them") {
    const Buffer<float> floats(shared_context(), 64);
    CHECK(saxpy().signature().to_string() == "saxpy(float a, global const float* x, global float* y)");
    CHECK_NOTHROW(saxpy().enqueue(64, 2, floats, floats).wait());
    CHECK_NAMES(MESSAGE_OF(ArgumentError, saxpy()(64, 2, Buffer<int>(shared_context(), 64), floats)), "'x'", "float",
                "int");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, saxpy()(Launch(4).offset(UINT32_MAX), 2, floats, floats)), "32 bits");
}

TEST_CASE("a GPU's compiler resolves typedefs and structs") {
    const Kernel kernel = kernel_from(R"(
        typedef ushort4 Quad;
        typedef struct { char tag; float4 at; } Body;
        kernel void look(global Quad* quads, Body body) { quads[0].x = body.tag; })");
    const std::vector<Parameter> parameters = kernel.signature().parameters;
    CHECK(parameters.at(0).resolved == "ushort4");
    CHECK(parameters.at(1).size == 32);
}

TEST_CASE("a GPU's compiler names the user's file and line") {
    const Source source =
        Source::text("// first\n", "first.cl") + Source::text("\nkernel void f() { missing = 1; }", "second.cl");
    CHECK_NAMES(MESSAGE_OF(BuildError, Program(shared_context(), source)), "second.cl:2:", "missing");
}

TEST_CASE("a GPU's binaries load again, bare and from the cache") {
    const TemporaryFolder folder;
    const LoggedContext logged;
    const Buffer<float> floats(logged.context, 64);
    const Program built(logged.context, saxpy_code, BuildOptions().cache(folder.path()));
    CHECK_NOTHROW(
        Program::from_binaries(logged.context, built.binaries()).kernel().enqueue(64, 2.0f, floats, floats).wait());

    const LoggedContext later;
    const Kernel cached = kernel_from(saxpy_code, BuildOptions().cache(folder.path()), later.context);
    CHECK(later.count("cache hit") == 1);
    CHECK(cached.signature().to_string() == saxpy().signature().to_string());
}

TEST_CASE("of a SPIR-V kernel only address spaces and sizes are trusted") {
    const char* const path = std::getenv("CLWRAP_TEST_SPIRV");
    REQUIRE(path != nullptr);
    const Program program = Program::from_spirv(shared_context(), read_file(path));
    const Buffer<cl_uint> words(shared_context(), 64);
    const Buffer<float> floats(shared_context(), 64);
    const Kernel seed = program.kernel("seed");
    CHECK_NOTHROW(seed(64, words, 0x9E3779B9U, cl_uchar{200}));
    CHECK_NOTHROW(program.kernel("unused")(64, floats, floats));
    CHECK_NOTHROW(program.kernel("bits")(64, floats, 0xBF800000U));
    CHECK_NAMES(MESSAGE_OF(ArgumentError, seed(64, local<cl_uint>(64), 1U, cl_uchar{1})), "argument 0");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, seed(64, words, words, cl_uchar{1})), "argument 1");
    shared_context().finish();
}
