// One object of each class that cmake/clwrap_gdb.py prints, for printers.sh to look at in stop_here().
#include <clwrap/clwrap.hpp>
#include <cstdio>

using namespace clwrap;

void stop_here() {}

int main() {
    const Context context;
    const Device device = context.device();
    const Queue queue = context.make_queue(QueueOptions().name("upload")), unnamed = context.queue();
    const Program program(context, R"(
        kernel void scale(global float* y, global const float* x, float a) {
            y[get_global_id(0)] = a * x[get_global_id(0)];
        })");
    const Kernel kernel = program.kernel();
    const Buffer<float> x(context, {1, 2, 3, 4, 5}), y(context, 5), empty;
    y.name("result");
    const Buffer<float> part = x.slice(1, 3);
    const Buffer<float>& reference = y;
    const Buffer<int> large(context, 100000, 7);
    const Image<float> image(context, {4, 3});
    image.name("picture");
    const UserEvent user_event = context.make_user_event();
    const Event event = kernel.enqueue(Launch(5).on(queue), reference, x, 10);
    std::printf("the device is %s\n", device.name().c_str());
    std::fflush(stdout);
    stop_here();
    user_event.complete();
    return y.get(4) == 50 ? 0 : 1;
}
