#include "support/support.hpp"

namespace {

struct Guarded {
    Context context{ContextOptions().guard_zones()};
    Kernel poke = kernel_from(
        "kernel void poke(global int* data, int at, global int* other) { data[at] = 1; if (other) *other = 2; }", {},
        context);
};

}  // namespace

TEST_CASE("guard zones name the kernel, the parameter and the offset") {
    SKIP_UNLESS(!running_on("Oclgrind"), "Oclgrind stops stray writes itself");
    const Guarded guarded;
    const Kernel& poke = guarded.poke;
    const Buffer<int> buffer(guarded.context, counting(100));
    CHECK_NAMES(MESSAGE_OF(Error, poke(1, buffer, 102, nullptr)), "poke(", "'data' has 100 elements",
                "past its end, at offset 102");
    CHECK_NAMES(MESSAGE_OF(Error, poke.enqueue(1, buffer, -3, nullptr)), "before its start, at offset -3");
    CHECK_NOTHROW(poke(1, buffer, 99, nullptr));

    std::vector<int> host(10, 5);
    CHECK_NAMES(MESSAGE_OF(Error, poke(1, inout(host), 10, nullptr)), "offset 10");
    CHECK(host == std::vector<int>(10, 5));
    const BufferPool pool(guarded.context, 1 << 20);
    CHECK_NOTHROW(poke(1, pool.allocate<int>(12), 11, nullptr));
    CHECK_NAMES(MESSAGE_OF(Error, poke(1, pool.allocate<int>(11), 11, nullptr)), "offset 11");

    const UserEvent gate = guarded.context.make_user_event();
    poke(Launch(1).after(gate), buffer, 100, nullptr);
    gate.complete();
    CHECK_NAMES(MESSAGE_OF(Error, guarded.context.finish()), "offset 100");
}

TEST_CASE("guard zones watch the ends of a buffer through its slices") {
    SKIP_UNLESS(!running_on("Oclgrind"), "Oclgrind stops stray writes itself");
    const Guarded guarded;
    const std::size_t step = guarded.context.device().slice_alignment();
    const Buffer<int> buffer(guarded.context, std::vector<int>(3 * step, 0));
    const Buffer<int> first = buffer.slice(0, step), last = buffer.slice(2 * step, step);
    CHECK_NAMES(MESSAGE_OF(Error, guarded.poke(1, last, step, nullptr)), "offset " + std::to_string(step));
    CHECK_NAMES(MESSAGE_OF(Error, guarded.poke(1, first, -1, nullptr)), "offset -1");
    CHECK_NOTHROW(guarded.poke(1, first, 0, last));
    CHECK(last.get(0) == 2);
}

TEST_CASE("guard zones change no correct result") {
    const ScopedVariable check("CLWRAP_CHECK", "1");
    const Context context;
    const std::size_t prime = 16411;
    const Buffer<float> x(context, counting<float>(prime));
    std::vector<float> y(prime, 1);
    kernel_from(saxpy_code, {}, context)(prime, 1, x, inout(y));
    CHECK((y == counting<float>(prime, 1)));
    CHECK(x.info<std::size_t>(CL_MEM_SIZE) == prime * 4);
    CHECK(x.info<std::size_t>(CL_MEM_OFFSET) >= 4096);
    CHECK(x.map()[3] == 3);
}

TEST_CASE("guard zones work with images on buffers") {
    const Context context(ContextOptions().guard_zones());
    SKIP_UNLESS(context.device().supports_images(), "no images");
    const Buffer<cl_uint> buffer(context, counting<cl_uint>(64)), result(context, 1);
    const auto image = Image<cl_uint>::on_buffer(buffer, ImageFormat::of<cl_uchar4>());
    buffer.fill(9, 5, 1);
    kernel_from("kernel void f(read_only image1d_buffer_t i, global uint* o) { *o = read_imageui(i, 5).x + "
                "read_imageui(i, 6).x; }",
                {}, context)(1, image, result);
    CHECK(result.to_vector()[0] == 15);
}

TEST_CASE("guard zones do not blame a slice for a raw argument's writes") {
    const Guarded guarded;
    const Buffer<int> buffer(guarded.context, std::vector<int>(2048, 0));
    guarded.poke(1, raw(buffer.native()), 1023, buffer.slice(1024, 16));
    CHECK(buffer.slice(1023, 2).to_vector() == std::vector<int>{1, 2});
}
