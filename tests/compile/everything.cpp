// Instantiates the templates, so that their warnings show, under the macros of <windows.h>.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <filesystem>
#include <functional>
#include <iostream>
#include <memory>
#include <mutex>
#include <numeric>
#include <thread>
#include <vector>

// NOLINTBEGIN: as Windows has them
#define min(a, b) (((a) < (b)) ? (a) : (b))
#define max(a, b) (((a) > (b)) ? (a) : (b))
#define IN
#define OUT
#define ERROR 0
#define near
#define far
#define small char
#define interface struct
// NOLINTEND

#include <clwrap/tune.hpp>

template class clwrap::Buffer<float>;
template class clwrap::Image<cl_float4>;
template class clwrap::Mapping<int>;
template class clwrap::Result<clwrap::Context>;

void use_everything(std::vector<float>& host, unsigned char width, long long height) {
    using namespace clwrap;
    const Context context(Selector::parse("gpu").or_else({}), ContextOptions().log(std::clog));
    const BuildOptions options =
        BuildOptions().define("A", width).define("B", 1.0).define("C", DeviceType::gpu).specialize(1, true);
    const Kernel kernel = Program(context, Source::files({"a.cl", "b.cl"}), options).kernel();
    const Buffer buffer(context, host);
    const PinnedVector<float> pinned(context, 1);
    const SvmVector<int> shared(context, 1);
    const Event done =
        kernel.enqueue(Launch(width, height).after(buffer.write_async(pinned)), 1, 2.0L, DeviceType::cpu, cl_int2{},
                       buffer, local<int>(1), nullptr, Image<float>(context, {1, 1}), Sampler(context), shared,
                       svm(shared.data()), raw(1), in(host), out(host), inout(host));
    done.on_complete([](cl_int) {});
    kernel.bind(BufferPool::of(context).allocate<int>(1)).set("a", 1)({width, height});
    Tuner(context, "", "f").run(1, Buffer<float>::borrow(context, host));
    partition(1, devices(), measure_weights(devices(), [](const Device& device) { std::cout << device; }));
    const std::size_t sizes[] = {1, 2};
    kernel(Launch(sizes).local(span(sizes, width)), Buffer<int>(context, 1, MemoryFlags(CL_MEM_READ_ONLY)));
    std::cout << context.device().info<CL_DEVICE_NAME>() << context.queue().info<CL_QUEUE_PROPERTIES>()
              << buffer.try_info<CL_MEM_SIZE>().value() << kernel.try_group_info<CL_KERNEL_LOCAL_MEM_SIZE>().value();
    std::cout << context.profile() << kernel.signature() << Program::from_spirv(context, host).log();
}
