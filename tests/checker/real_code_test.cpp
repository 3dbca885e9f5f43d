// Ways of writing that real kernels have, and faults that hide from a plain rehearsal.
// Tests with the tag [once] are left out of the suite, which runs many times; see planted/tests.cmake.
#include <locale>

#include "checked.hpp"

namespace real_code {

/// The options for each version of OpenCL C that the device compiles.
std::vector<BuildOptions> every_language(const Context& context) {
    std::vector<BuildOptions> all;
    for (const int version : {11, 12, 20, 30}) {
        BuildOptions options = BuildOptions().language_version(version / 10, version % 10);
        if (Program::try_build(context, "kernel void f(int a) {}", options)) all.push_back(options);
    }
    return all;
}

const std::string images = R"(
    const sampler_t clamped = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
    void paint(write_only image2d_t canvas, int x) { write_imagef(canvas, (int2)(x, 0), (float4)(1)); }
    kernel void stripe(write_only image2d_t to, int end, int shift) {
        if (get_global_id(0) < end) paint(to, get_global_id(0) + shift);
    }
    kernel void sample(read_only image2d_t from, sampler_t how, global float* y) {
        y[get_global_id(0)] = read_imagef(from, how, (int2)(get_global_id(0), 0)).x;
    }
    kernel void steer(read_only image2d_t from, global float* y) {
        float w[4] = {1, 2, 3, 4};
        float at = read_imagef(from, clamped, (float2)(get_global_id(0) + 0.5f, 7)).z;
        y[get_global_id(0)] = w[(int)(at * 255 + 0.5f)];
    })";

struct DecimalComma : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
};

}  // namespace real_code

TEST_CASE_METHOD(Checked, "checker: assertions and parts of a launch work in every version of the language",
                 "[.][once]") {
    SKIP_ON_SLOW_DRIVERS();
    const std::string code = R"(#include <assert.h>
        #ifdef __CUDACC__
        #define get_group_id(d) blockIdx.x
        #endif
        kernel void f(global int* y, int shift) {
            assert(shift < 2);
            y[get_group_id(0) * 64 + get_local_id(0) + shift] = 1;
        })";
    const std::vector<BuildOptions> languages = real_code::every_language(context);
    warnings();
    for (const BuildOptions& options : {languages.front(), languages.back()}) {
        const Kernel f = kernel_from(code, options, context);
        CHECK_NAMES(MESSAGE_OF(Error, f(Launch(n).local(64), numbers(), 1)), "offset 256", "work-group (3)");
        CHECK_NAMES(MESSAGE_OF(Error, f(Launch(n).local(64), numbers(), 2)), "assert(shift < 2)");
    }
}

TEST_CASE("checker: an index that is read from outside, or from unwritten memory, is blamed on its read", "[.][once]") {
    SKIP_ON_SLOW_DRIVERS();
    // Under strict the real launch does not run, which could crash.
    const Checked checked(ContextOptions().check_strict());
    const Context& context = checked.context;
    constexpr int n = Checked::n;
    const Kernel visit = kernel_from(R"(
        kernel void visit(global const int* e, global const int* seen, global int* next, int mark) {
            int v = e[get_global_id(0)];
            if (!seen[v]) next[v] = mark;
        })",
                                     {}, context);
    std::vector<int> flags(n);
    flags[0] = flags[1] = flags[2] = flags[n - 4] = 1;
    const Buffer<int> seen(context, flags), next(context, n, 0);
    CHECK_NAMES(MESSAGE_OF(Error, visit(n, Buffer<int>(context, counting(n - 3)), seen, next, 1)),
                "argument 0 'e' has 253 elements", "read past its end", "at offset 25");
    const Buffer<int> gappy(context, n);
    gappy.fill(5, 0, n - 3);
    CHECK_NAMES(MESSAGE_OF(Error, visit(Launch(n).local(1), gappy, seen, next, 1)),
                "argument 0 'e' holds memory that nothing has written");
}

TEST_CASE("checker: unwritten elements do not cancel each other", "[.][once]") {
    SKIP_ON_SLOW_DRIVERS();
    const int distance = GENERATE(1, 64);
    Checked checked;
    const Program program(checked.context, R"(
        #define DIFFERENCE(T) kernel void T##s(global const T* x, global T* y, int d) { \
            y[get_global_id(0)] = x[get_global_id(0) + d] - x[get_global_id(0)]; }
        DIFFERENCE(float) DIFFERENCE(int) DIFFERENCE(uchar))");
    const auto subtract = [&](const char* name, auto zero) {
        using Numbers = Buffer<decltype(zero)>;
        program.kernel(name)(128, Numbers(checked.context, 256), Numbers(checked.context, 128), distance);
        CHECK_NAMES(checked.warning(), name, "argument 0 'x' holds memory that nothing has written");
    };
    subtract("floats", cl_float{});
    subtract("ints", cl_int{});
    subtract("uchars", cl_uchar{});
}

TEST_CASE_METHOD(Checked, "checker: a write through a pointer to const is a warning, unless it is also passed without",
                 "[.][once]") {
    SKIP_ON_SLOW_DRIVERS();
    const Kernel sly = kernel_from(R"(
        kernel void sly(global const int* x, global int* y, int casts) {
            (casts ? (global int*)x : y)[get_global_id(0)] = 0;
        })",
                                   {}, context);
    const Buffer<int> both = numbers();
    sly(n, both, both, 0);
    CHECK(warnings().empty());
    sly(n, numbers(), numbers(), 1);
    check_against_debugging_page("A const that is cast away", warning());
}

TEST_CASE_METHOD(Checked, "checker: a write outside an image is an error with its line, without Oclgrind",
                 "[.][once]") {
    SKIP_ON_SLOW_DRIVERS();
    SKIP_UNLESS(context.device().supports_images(), "no images");
    const Kernel stripe = Program(context, Source::text(real_code::images, "faults.cl")).kernel("stripe");
    const Image<cl_float4> image(context, {50, 1});
    stripe(Launch(50).local(64).round_up(), image, 50, 0);
    CHECK_NAMES(MESSAGE_OF(Error, stripe(Launch(50).local(64).round_up(), image, 51, 0)),
                "'to' is an image of 50 x 1 pixels, but the kernel wrote outside it",
                line_of(real_code::images, "void paint") + "work-item (50)");
    CHECK_NAMES(MESSAGE_OF(Error, stripe(Launch(50).local(64).round_up(), image, 50, -1)), "outside", "work-item (0)");
}

TEST_CASE_METHOD(Simulated, "checker: kernels with images and samplers are simulated on their true pixels",
                 "[.][once]") {
    SKIP_WITHOUT_OCLGRIND();
    SKIP_UNLESS(context.device().supports_images(), "no images");
    const Program program = build(real_code::images);
    std::vector<cl_uchar4> pixels(64, cl_uchar4{{9, 9, 3, 9}});
    const Image<cl_uchar4> image(context, {64, 1}, ImageFormat::normalized<cl_uchar4>());
    image.write(pixels);
    program.kernel("steer")(64, image, numbers<float>());
    pixels[20].s[2] = 4;
    image.write(pixels);
    CHECK_NAMES(MESSAGE_OF(Error, program.kernel("steer")(32, image, numbers<float>())),
                "private array, at index 4 of 4", line_of(real_code::images, "w[(int)") + "work-item (20)");

    const Kernel sample = program.kernel("sample");
    CHECK_NAMES(MESSAGE_OF(Error, sample(64, image, Sampler(context), numbers<float>(63))), "offset 63",
                line_of(real_code::images, "from, how") + "work-item (63)");
    CHECK(warnings().empty());
    sample(64, image, Sampler(context, Filter::nearest, Addressing::clamp_to_edge, Coordinates::normalized),
           numbers<float>());
    CHECK_NAMES(warning(), "sampler", "integer coordinates", line_of(real_code::images, "from, how"));
}

TEST_CASE_METHOD(Simulated,
                 "checker: a read outside that changes no result is a warning, and an access far outside an error",
                 "[.][once]") {
    SKIP_WITHOUT_OCLGRIND();
    const std::string code = R"(
        kernel void masked(global const float* x, global float* y, int count, long far) {
            int i = get_global_id(0);
            float4 v = vload4(i, x);
            v = select((float4)(0), v, 4 * i + (int4)(0, 1, 2, 3) < count);
            y[i + far] = v.x + v.y + v.z + v.w;
        })";
    const Kernel masked = build(code).kernel();
    masked(64, numbers<float>(256), numbers<float>(), 254, 0);
    CHECK(warnings().empty());
    masked(64, numbers<float>(254), numbers<float>(), 254, 0);
    CHECK_NAMES(warning(), "'x' has 254 elements", "read past its end, at offset 254", "changes no result",
                line_of(code, "vload4") + "work-item (63)");
    CHECK_NAMES(MESSAGE_OF(Error, masked(64, numbers<float>(), numbers<float>(64), 254, cl_long{1} << 36)),
                "'y' has 64 elements", "wrote past its end", line_of(code, "y[i + far]"));
}

TEST_CASE_METHOD(Simulated, "checker: a barrier with the wrong flag is not taken for a missing one", "[.][once]") {
    SKIP_WITHOUT_OCLGRIND();
    const std::string code = R"(
        kernel void turn(global int* y) {
            local int t[64];
            t[get_local_id(0)] = y[get_global_id(0)];
            barrier(CLK_GLOBAL_MEM_FENCE);
            y[get_global_id(0)] = t[63 - get_local_id(0)];
        })";
    build(code).kernel()(Launch(n).local(64), numbers());
    const std::string message = warning();
    CHECK_NAMES(message, "CLK_LOCAL_MEM_FENCE", line_of(code, "barrier("), line_of(code, "t[63"));
    CHECK_FALSE(holds(message, "missing"));
}

TEST_CASE_METHOD(Simulated, "checker: sub-groups and halves are simulated, and a guess is never blamed on the kernel",
                 "[simulated]") {
    SKIP_WITHOUT_OCLGRIND();
    SKIP_UNLESS(context.device().supports_sub_groups() && context.device().has_extension("cl_khr_fp16"),
                "no sub-groups or no halves");
    const std::string code = R"(
        #pragma OPENCL EXTENSION cl_khr_fp16 : enable
        kernel void total(global const half* x, global float* y, int from) {
            half scaled = x[get_global_id(0) + from] * (half)0.5f;
            y[get_global_id(0)] = sub_group_reduce_add((float)scaled) + vload_half(0, x);
        }
        kernel void pack(global int* y) {
            local int t[64];
            t[get_sub_group_id() * get_max_sub_group_size() + sub_group_scan_exclusive_add(1)] = y[get_global_id(0)];
            barrier(CLK_LOCAL_MEM_FENCE);
            y[get_global_id(0)] = t[get_local_id(0)];
        })";
    const Program program(context, Source::text(code, "faults.cl"), BuildOptions().language_version(3, 0));
    const Buffer<cl_half> x(context, n, cl_half{0x3C00});
    program.kernel("total")(Launch(128).local(64), x, numbers<float>(), 8);
    CHECK(warnings().empty());
    CHECK_NAMES(MESSAGE_OF(Error, program.kernel("total")(Launch(n).local(64), x, numbers<float>(), 8)),
                "read past its end", line_of(code, "half scaled"));
    program.kernel("pack")(Launch(n).local(64), numbers());
    CHECK_NAMES(warning(), "not simulated to its end", "sub-groups");
}

TEST_CASE_METHOD(Simulated, "checker: every type of image is read in the simulation as on the device", "[.][once]") {
    SKIP_WITHOUT_OCLGRIND();
    SKIP_UNLESS(context.device().supports_images(), "no images");
    // The second launch overruns its array wherever the simulation reads other values than the device did in the first.
    const Program program = build(R"(
        #define EDGE CLK_ADDRESS_CLAMP_TO_EDGE
        const sampler_t blend = CLK_FILTER_LINEAR | EDGE, border = CLK_FILTER_NEAREST | CLK_ADDRESS_CLAMP;
        const sampler_t wrap = CLK_FILTER_LINEAR | CLK_ADDRESS_REPEAT | CLK_NORMALIZED_COORDS_TRUE;
        const sampler_t mirror = CLK_FILTER_NEAREST | CLK_ADDRESS_MIRRORED_REPEAT | CLK_NORMALIZED_COORDS_TRUE;
        kernel void look(image1d_t line, image2d_t flat, image2d_array_t layers, image3d_t volume, global float4* y, int compares) {
            float t = get_global_id(0) * 0.37f - 1.05f, w[1] = {0};
            float4 seen = convert_float4(read_imagei(line, border, (int)floor(t))) + read_imagef(flat, blend, (float2)(t, 0.8f)) +
                          read_imagef(flat, wrap, (float2)(t, t)) + read_imagef(layers, border, (float4)(t, 0.7f, t, 0)) +
                          read_imagef(volume, blend, (float4)(t, 1.25f, t, 0)) + get_image_array_size(layers) + get_image_dim(volume).z;
            seen += read_imagef(flat, mirror, (float2)(t, 0.7f));
            y[get_global_id(0)] = seen + w[compares && any(fabs(seen - y[get_global_id(0)]) > 0.1f)];
        })");
    const auto filled = [&](auto pixel, const ImageShape& shape, std::size_t count, const ImageFormat& format) {
        std::vector<decltype(pixel)> pixels(count);
        for (std::size_t i = 0; i < 4 * count; ++i)
            pixels[i / 4].s[i % 4] =
                static_cast<std::decay_t<decltype(pixel.s[0])>>(static_cast<int>(i * 37 % 101) - 20);
        Image<decltype(pixel)> image(context, shape, format);
        image.write(pixels);
        return image;
    };
    const auto line = filled(cl_short4{}, 4, 4, ImageFormat::of<cl_short4>());
    const auto flat = filled(cl_uchar4{}, {4, 2}, 8, ImageFormat::normalized<cl_uchar4>());
    const auto layers = filled(cl_float4{}, ImageShape::array(4, 2, 3), 24, ImageFormat::of<cl_float4>());
    const auto volume = filled(cl_uchar4{}, {4, 2, 3}, 24, ImageFormat::normalized<cl_uchar4>());
    const Buffer<cl_float4> y(context, 16, cl_float4{});
    program.kernel()(16, line, flat, layers, volume, y, 0);
    CHECK_NOTHROW(program.kernel()(15, line, flat, layers, volume, y, 1));
    y.fill(cl_float4{});
    CHECK_NAMES(MESSAGE_OF(Error, program.kernel()(14, line, flat, layers, volume, y, 1)), "private array");
}

TEST_CASE_METHOD(Simulated,
                 "checker: a constant table at program scope is simulated, with or without its address space",
                 "[.][once]") {
    SKIP_WITHOUT_OCLGRIND();
    const std::string space = GENERATE(as<std::string>(), "constant", "static const");
    const std::string code =
        space +
        " int table[3] = {4, 5, 6};\nkernel void f(global int* y) { y[get_global_id(0)] = table[get_global_id(0)]; }";
    const Result<Program> program =
        Program::try_build(context, Source::text(code, "faults.cl"), BuildOptions().language_version(3, 0));
    warnings();
    SKIP_UNLESS(program && (space == "constant" || running_on("Intel")),
                "this driver refuses such a table, or counts it as a variable");
    program->kernel()(3, numbers());
    CHECK_NAMES(MESSAGE_OF(Error, program->kernel()(4, numbers())), "read outside", "constant arrays",
                "faults.cl:2: work-item (3)");
}

#ifndef _WIN32
TEST_CASE("checker: a simulation that does not run to its end is a warning, once, with the reason", "[.][once]") {
    SKIP_ON_SLOW_DRIVERS();
    const TemporaryFolder folder;
    const auto warnings_with = [&](const std::string& name, const std::string& script) {
        Checked checked;
        const fs::path program = folder.write(name, "#!/bin/sh\n" + script + "\n");
        fs::permissions(program, fs::perms::owner_all);
        const ScopedVariable oclgrind("CLWRAP_OCLGRIND", program.string());
        for (const int items : {64, 128})
            checked.kernel("reverse")(Launch(items).local(64), checked.numbers(), checked.numbers(), local<int>(64));
        return checked.warning();
    };
    check_against_debugging_page("A check that did not run",
                                 warnings_with("refuses", "echo 'input.cl:1:1: error: no such type' >&2; exit 1"));
    CHECK_NAMES(warnings_with("is stopped", "kill -KILL $$"), "reverse(", "out of time");
}

TEST_CASE_METHOD(Checked, "checker: without Oclgrind a context says so once", "[.][once]") {
    SKIP_ON_SLOW_DRIVERS();
    const auto launch = [&](int items) {
        kernel("reverse")(Launch(items).local(64), numbers(), numbers(), local<int>(64));
    };
    launch(n);  // A driver may need the PATH in order to compile.
    const TemporaryFolder empty;
    const ScopedVariable wanted("CLWRAP_OCLGRIND", "on"), path("PATH", empty.path().string());
    launch(128);
    launch(192);
    CHECK_NAMES(warning(), "no launch is simulated", "install Oclgrind");
}
#endif

TEST_CASE_METHOD(Checked, "checker: a number with the locale's decimal comma in a define is a warning", "[.][once]") {
    SKIP_ON_SLOW_DRIVERS();
    const auto run_with = [&](const char* gain) {
        kernel_from("kernel void f(global float* y) { *y = GAIN; }", BuildOptions().flag("-DGAIN="s + gain), context)(
            1, numbers<float>());
    };
    run_with("1,5");
    const std::locale earlier = std::locale::global(std::locale(std::locale::classic(), new real_code::DecimalComma));
    run_with("1.5");
    const std::string silence = warnings();
    run_with("2,5");
    const Result<Program> broken =
        Program::try_build(context, "constant float gain = GAIN;", BuildOptions().flag("-DGAIN=2,5"));
    std::locale::global(earlier);
    CHECK(silence.empty());
    CHECK_NAMES(take().at(0), "GAIN is '2,5'", "locale", "define()");
    CHECK_NAMES(MESSAGE_OF(BuildError, broken.value()), "GAIN is '2,5'");
}

TEST_CASE_METHOD(Simulated, "checker: a slice that is not aligned is checked as itself, under its own name",
                 "[.][once]") {
    SKIP_WITHOUT_OCLGRIND();
    const Kernel put = kernel("put");
    const Buffer<int> whole = numbers(2 * n), part = whole.slice(3, n);
    part.name("bias");
    put(n, part, 7, 1, 0);
    CHECK_NAMES(MESSAGE_OF(Error, put(n, part, 8, 1, 1)), "'y' ('bias') has 256 elements", "offset 256",
                "work-item (255): kernel void put");
    CHECK(whole.get(3) == 7);
    CHECK(whole.get(n + 3) == n + 4);
}

TEST_CASE_METHOD(Checked, "checker: what another library writes counts as written, and it is known by its name",
                 "[.][once]") {
    SKIP_ON_SLOW_DRIVERS();
    const Buffer<int> x(context, n);
    const auto clear = [](cl_command_queue queue, cl_mem memory) {
        const int zero = 0;
        REQUIRE(clEnqueueFillBuffer(queue, memory, &zero, sizeof zero, 0, n * sizeof zero, 0, nullptr, nullptr) ==
                CL_SUCCESS);
    };
    context.queue().run_native("clear", clear, x);
    kernel("ints")(n, x, numbers(), how::copy, 0, 0);
    context.finish();
    CHECK(warnings().empty());
    context.make_queue(QueueOptions().manual_order().name("side")).run_native("clear", clear, x);
    x.to_vector();
    CHECK_NAMES(warning(), "bytes that clear on queue 'side' writes");
}

TEST_CASE_METHOD(Simulated, "checker: a range whose simulated groups overlap draws nothing", "[.][once]") {
    SKIP_WITHOUT_OCLGRIND();
    const Buffer<float> x(context, 100, 1), y(context, 100, 2);
    kernel_from(saxpy_code, {}, context)(100, 2, x, y);
    CHECK(take().empty());
    CHECK(y.get(99) == 4);
}
