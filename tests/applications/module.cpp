#include "module.hpp"

#include "entry.hpp"

using namespace clwrap;

namespace {

constexpr std::size_t count = 16;

std::vector<int> all(int value) { return std::vector<int>(count, value); }

void make_context(std::optional<Context>& made) { made.emplace(); }

void make(const Context& context, Objects& made) {
    made.device = Device::retain(context.device().native());
    made.queue = context.make_queue(made.device);
    made.program = Program(context, module_kernels);
    made.add = made.program.kernel("add");
    made.add_left_of = made.program.kernel("add_left_of");
    const std::size_t aligned = made.device.slice_alignment();
    made.buffer = Buffer<int>(context, count);
    made.slice = Buffer<int>(context, std::vector<int>(aligned + count)).slice(aligned, count);
    made.pool = BufferPool(context, 1 << 20);
    made.pooled = made.pool.allocate<int>(count);
    made.lent = all(0);
    made.borrowed = Buffer<int>::borrow(context, made.lent);
    made.binding = made.add.bind(made.slice, 1);
    made.binding(count);
    made.image = Image<int>(context, {1, 1}, std::vector<int>{7});
    made.sampler = Sampler(context);
    made.pinned.emplace(context, count, 0);
    if (supports_svm(made.device)) made.shared.emplace(context, count);
    made.uploaded = all(3);
    made.upload = made.buffer.write_async(made.uploaded);
    made.filled = made.pooled.fill(0);
    made.mapped = Buffer<int>(context, all(5));
    made.mapping = made.mapped.map();
    made.gated = Buffer<int>(context, all(0));
    made.gate = context.make_user_event();
    made.behind_gate = made.add.enqueue(Launch(count).on(made.queue).after(made.gate), made.gated, 9);
}

void end_what_is_open(Objects& objects) {
    objects.gate.complete();
    objects.behind_gate.wait();
    EXPECT(objects.gated.to_vector() == all(9));
    objects.upload.wait();
    EXPECT(objects.buffer.to_vector() == all(3));
    for (int& value : objects.mapping) value += 1;
    objects.mapping = {};
    EXPECT(objects.mapped.to_vector() == all(6));
}

void use_buffers(const Objects& objects) {
    for (const Buffer<int>& buffer :
         {objects.buffer, objects.slice, objects.pooled, objects.borrowed, objects.pool.allocate<int>(count)}) {
        const Event filled = buffer.fill(1, after(objects.filled));
        objects.add(Launch(count).on(objects.queue).after(filled), buffer, 2);
        EXPECT(buffer.to_vector(on(objects.queue)) == all(3));
    }
    objects.binding(count);
    EXPECT(objects.slice.to_vector() == all(4));
}

void use_host_memory(Objects& objects) {
    std::vector<int> host = all(1);
    objects.add(count, in(host), 1);
    objects.program.kernel("add")(count, inout(host), 1);
    EXPECT(host == all(2));
    objects.pinned->assign(objects.pinned->size() * 2, 5);
    objects.add(count, inout(*objects.pinned), 1);
    EXPECT(objects.pinned->front() == 6);
    if (!objects.shared) return;
    objects.shared->front() = 5;
    objects.add(count, *objects.shared, 2);
    objects.shared->resize(objects.shared->size() * 2);
    objects.add(count, *objects.shared, 2);
    EXPECT(objects.shared->front() == 9);
}

void use(const Context& context, Objects& objects) {
    if (objects.mapping) end_what_is_open(objects);
    EXPECT(objects.device.name() == context.device().name());
    EXPECT(objects.buffer.context() == context);
    use_buffers(objects);
    use_host_memory(objects);
    const Buffer<int> sum(context, {1});
    objects.add_left_of(1, objects.image, objects.sampler, sum);
    EXPECT(sum.to_vector()[0] == 8);
    context.finish();
}

void drop(Objects& objects) { const Objects dropped = std::move(objects); }

void make_arguments(const Context& context, int pixel, Addressing addressing, Arguments& made) {
    // Each kind in a run of its own, so that libraries which number their objects separately use the same numbers.
    constexpr int each = 24;
    for (int i = 0; i < each; ++i) made.buffers.push_back(Buffer<int>(context, {0}));
    for (int i = 0; i < each; ++i) made.images.push_back(Image<int>(context, {1, 1}, std::vector<int>{pixel}));
    for (int i = 0; i < each; ++i) made.samplers.emplace_back(context, Filter::nearest, addressing);
}

void launch_wrongly(const Kernel& add) { add(1, Buffer<float>(add.context(), 1), 1); }

void count_completion(const Event& event, std::atomic<int>& completions) {
    event.on_complete([&completions] { ++completions; });
}

void write_temporary(const Buffer<int>& buffer, int value, const Event& first) {
    static_cast<void>(buffer.write_async(std::vector<int>(buffer.size(), value), after(first)));
}

void wrap(cl_mem buffer, cl_command_queue queue, cl_kernel add, cl_event event, Wrapped& made) {
    made = {Buffer<int>::retain(buffer), Queue::retain(queue), Kernel::retain(add), Event::retain(event)};
}

int read_first(cl_mem buffer, cl_command_queue queue) {
    return Buffer<int>::retain(buffer).to_vector(on(Queue::retain(queue)))[0];
}

}  // namespace

const Module& this_module() {
    static constexpr Module functions{
        make_context,    make, use,       drop, make_arguments, launch_wrongly, count_completion,
        write_temporary, wrap, read_first};
    return functions;
}
