// Sends every kind of object to CLHPP and back. configurations.sh compiles it under each set of CLHPP's macros.
#ifdef CLHPP_FIRST
#include <CL/opencl.hpp>
#endif
#include <clwrap/clwrap.hpp>
// clang-format off: the order is the point
#include <clwrap/clhpp.hpp>
// clang-format on

namespace {

template <class Object>
bool survives(const Object& object) {
    return clwrap::from_clhpp(clwrap::to_clhpp(object)).native() == object.native();
}

bool follows_the_application(const cl::Context& context) {
    cl_int code = CL_SUCCESS;
#ifdef CL_HPP_ENABLE_EXCEPTIONS
    try {
        const cl::Buffer empty(context, CL_MEM_READ_WRITE, 0);
    } catch (const cl::Error& error) {
        code = error.err();
    }
#else
    const cl::Buffer empty(context, CL_MEM_READ_WRITE, 0, nullptr, &code);
#endif
    return code == CL_INVALID_BUFFER_SIZE;
}

}  // namespace

int main() {
    const clwrap::Context context;
    const clwrap::Program program(context, "kernel void add(int a, global int* y) { *y += a; }");
    const clwrap::Kernel kernel = program.kernel();
    const clwrap::Image<cl_float4> image(context, {2, 2});
    const clwrap::UserEvent gate = context.make_user_event();
    int value = 1;
    const cl::Buffer theirs(clwrap::to_clhpp(context), CL_MEM_COPY_HOST_PTR, sizeof value, &value);
    kernel(1, 2, theirs);
    const clwrap::Event done = kernel.bind(3, cl::Buffer(theirs)).enqueue(1);
    const clwrap::Buffer<int> ours = clwrap::from_clhpp<int>(theirs);
    clwrap::to_clhpp(context.queue()).enqueueReadBuffer(clwrap::to_clhpp(ours), CL_TRUE, 0, sizeof value, &value);

    const bool all_survive = survives(clwrap::Platform::of(context.device())) && survives(context.device()) &&
                             survives(context) && survives(context.queue()) && survives(done) && survives(gate) &&
                             survives(program) && survives(kernel) && survives(ours) &&
                             survives(clwrap::Sampler(context)) &&
                             clwrap::from_clhpp<cl_float4>(clwrap::to_clhpp(image)).native() == image.native();
    return value == 6 && all_survive && follows_the_application(clwrap::to_clhpp(context)) ? 0 : 1;
}
