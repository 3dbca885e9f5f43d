// Memory that commands reach under another name than that of its Buffer.
#include "support/busy.hpp"

namespace {

/// A user event holds the first command up, so a second that is not ordered would be sure to overtake it.
struct BehindGate {
    Context context;
    Queue other = context.make_queue();
    UserEvent gate = context.make_user_event();

    /// Opens the gate once `later` is sure not to have run before it.
    void open_before(const Event& later) const {
        CHECK_FALSE(later.wait_for(std::chrono::milliseconds(20)));
        gate.complete();
        later.wait();
    }
};

}  // namespace

TEST_CASE_METHOD(BehindGate,
                 "wrappers of one handle share their order, also one that is made after the other has gone") {
    cl_mem native = clCreateBuffer(context.native(), CL_MEM_READ_WRITE, 16, nullptr, nullptr);
    const Buffer<int> result(context, 4);
    Buffer<int>::retain(native).fill(7, after(gate));
    open_before(Buffer<int>::adopt(native).copy_to(result, on(other)));
    CHECK(result.get(3) == 7);
}

TEST_CASE_METHOD(BehindGate, "a wrapped image on a buffer is ordered with that buffer") {
    SKIP_UNLESS(context.device().supports_images(), "the device has no images");
    const Buffer<cl_int4> data(context, 64), result(context, 64);
    const cl_image_format format{CL_RGBA, CL_SIGNED_INT32};
    cl_image_desc description{};
    description.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER;
    description.image_width = 64;
    description.buffer = data.native();
    const auto image = Image<cl_int4>::adopt(
        clCreateImage(context.native(), CL_MEM_READ_WRITE, &format, &description, nullptr, nullptr));
    data.fill({{7, 7, 7, 7}}, after(gate));
    open_before(image.copy_to(result, on(other)));
    CHECK(result.get(63).s[3] == 7);
}

TEST_CASE("a write from borrowed memory follows a launch on it, also on a queue that is made later") {
    const Context context;
    SKIP_UNLESS(context.device().shares_host_memory() && !running_on("Oclgrind"),
                "the device keeps a copy of borrowed memory");
    alignas(4096) cl_uint host[1024] = {};
    const auto borrowed = Buffer<cl_uint>::borrow(context, host);
    const Buffer<cl_uint> copy(context, 1);
    const Kernel slow = writes_seven_slowly(context);
    slow(1, borrowed);
    copy.write(span(host, 1), on(context.make_queue()));
    CHECK(copy.get(0) == 7);
}

TEST_CASE_METHOD(BehindGate, "launches on two queues are ordered by the variables of their program") {
    const char* const code = R"(
        global int shared = 0;
        kernel void put(int value) { shared = value; }
        kernel void get(global int* result) { *result = shared; })";
    Result<Program> program = Program::try_build(context, code, BuildOptions().language_version(3, 0));
    if (!program) program = Program::try_build(context, code, BuildOptions().language_version(2, 0));
    SKIP_UNLESS(program && !running_on("Oclgrind") && !running_on("PoCL 3"), "no program-scope variables");
    const Buffer<int> result(context, 1, 0);
    program->kernel("put")(Launch(1).after(gate), 7);
    open_before(program->kernel("get").enqueue(Launch(1).on(other), result));
    CHECK(result.get(0) == 7);
}

TEST_CASE("a command on memory that is mapped for writing is refused, until that is unmapped") {
    const Context& context = shared_context();
    const std::size_t half = context.device().slice_alignment();
    const Buffer<float> x(context, 2 * half, 1), y(context, 2 * half, 0);
    x.name("samples");
    for (int i = 0; i < 3; ++i) saxpy()(x.size(), 1, x, y);
    {
        const Mapping<float> mapping = x.map();
        CHECK_NAMES(MESSAGE_OF(Error, saxpy()(x.size(), 1, x, y)), "saxpy", "'samples'", "mapped", "unmap()");
        CHECK_NAMES(MESSAGE_OF(Error, Buffer<float>(x).slice(1, 1).to_vector()), "read", "mapped");
        CHECK_NAMES(MESSAGE_OF(Error, y.copy_to(x)), "copy", "mapped");
        mapping[0] = 2;
    }
    {
        const Mapping<float> reading = x.map(MapMode::read), writing = y.slice(half, half).map();
        saxpy()(half, 1, x, y.slice(0, half));
    }
    CHECK(y.get(0) == 5);
}
