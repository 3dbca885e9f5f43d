// A program for a machine that it has never seen. shipping.sh builds it without exceptions, and with a dynamic load.
#include <clwrap/clwrap.hpp>
#include <cstdio>
#include <vector>

int main(int argc, char** /*argv*/) {
    using namespace clwrap;
    std::printf("%zu devices\n", devices().size());
    const Result<Context> context = Context::try_create();
    if (!context) {
        std::puts(context.error().what());
        return 3;
    }
    const bool recovers = !Selector().name("no such device").try_pick() && !Program::try_build(*context, "oops") &&
                          !Program::try_build(*context, Source::file("absent.cl")) &&
                          !Buffer<int>::try_create(*context, std::size_t{1} << 60) &&
                          !Program::try_from_spirv(*context, "not SPIR-V") && !Selector::try_parse("gpu:a:b:c") &&
                          !Image<cl_uchar4>::try_create(*context, {1 << 30, 1}) &&
                          Image<cl_uchar4>::try_create(*context, {2, 2});
    const Kernel kernel = Program::try_build(*context, "kernel void f(global int* x) { *x = 42; }")->kernel();
    std::vector<int> x(1);
    if (argc > 1) kernel(1);
    kernel(1, out(x));
    if (supports_svm(context->device())) {
        const SvmVector<int> shared(*context, 1);
        kernel(1, shared);
        x[0] = x[0] == shared[0] ? x[0] : 0;
    }
    return recovers && x[0] == 42 ? 0 : 1;
}
