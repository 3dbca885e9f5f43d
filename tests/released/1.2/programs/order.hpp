#pragma once

#include "../../1.0/programs/common.hpp"

inline const char* const add_code =
    "kernel void add(global int* x, global int* y) { y[get_global_id(0)] += x[get_global_id(0)]; }";

/// Chunks go through three queues and two buffers, with no events.
inline void streams_without_events(const Context& context) {
    constexpr std::size_t chunk = 4096, chunks = 8;
    const Kernel scale = Program(context, scale_code).kernel();
    const Queue up = context.make_queue(), work = context.make_queue(), down = context.make_queue();
    const Buffer<int> slots[] = {{context, chunk}, {context, chunk}};
    Ints input(chunk * chunks), output(input.size());
    std::iota(input.begin(), input.end(), 0);
    std::vector<Transfer> transfers;
    for (std::size_t i = 0; i < chunks; ++i) {
        const Buffer<int>& slot = slots[i % 2];
        transfers.push_back(slot.write_async(span(input.data() + i * chunk, chunk), on(up)));
        scale(Launch(chunk).local(4).on(work), slot, 3);
        transfers.push_back(slot.read_async(span(output.data() + i * chunk, chunk), on(down)));
    }
    transfers.clear();
    for (int& value : input) value *= 3;
    CHECK(output == input);
}

inline void orders_every_kind_of_memory(const Context& context) {
    const Kernel add = Program(context, add_code).kernel();
    const bool out_of_order =
        (context.device().info<cl_ulong>(CL_DEVICE_QUEUE_PROPERTIES) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0;
    const Queue other = context.make_queue(QueueOptions().out_of_order(out_of_order));
    const Buffer<int> a(context, 4, 1), b(context, 4, 10);
    a.slice(1, 2).fill(2, on(other));
    add(Launch(4).local(4).on(other), in(a), b);
    a.fill(0);
    CHECK(b.to_vector() == Ints{11, 12, 12, 11});

    Ints between(4);
    const Transfer read = b.read_async(between, on(other)), written = a.write_async(between);
    a.copy_block_to(b, Block::row_major(2, 2).part({0, 0}, {2, 1}), Block::row_major(2, 2).part({0, 1}, {2, 1}),
                    on(other));
    CHECK(b.map(MapMode::read)[3] == 12 && b.get(1) == 11);

    if (!available(context.device().supports_images(), "images")) return;
    const Image<int> image(context, {2, 2});
    image.name("picture");
    image.copy_from(a, on(other));
    Ints pixels(4);
    image.read(pixels);
    CHECK(pixels == Ints{11, 12, 12, 11});
}

inline void orders_by_hand(const Context& context) {
    const Queue manual = context.make_queue(QueueOptions().manual_order().name("manual"));
    const Buffer<int> data(context, 2);
    const Event filled = data.fill(5, after(Event()));
    CHECK(data.to_vector(on(manual).after(filled, Event(), Transfer())) == Ints{5, 5});
    wait({Event(), filled});
}

inline void waits_with_a_limit(const Context& context) {
    const Queue queue = context.make_queue();
    const Buffer<int> data(context, 2);
    const UserEvent ready = context.make_user_event();
    const Event filled = data.fill(7, on(queue).after(ready));
    const std::chrono::milliseconds brief(1);
    CHECK_IS(bool, false, filled.wait_for(brief));
    CHECK_IS(bool, false, queue.finish_for(brief));
    CHECK_IS(bool, false, context.finish_for(brief));
    ready.complete();
    const std::chrono::minutes ample(5);
    CHECK(filled.wait_for(ample) && queue.finish_for(ample) && context.finish_for(ample));
    CHECK(data.get(1) == 7);
}

inline void callback_enqueues(const Context& context) {
    const Buffer<int> data(context, 2);
    std::atomic<bool> called{false};
    data.fill(1).on_complete([&] {
        data.fill(2);
        called = true;
    });
    context.finish();
    while (!called) std::this_thread::yield();
    CHECK(data.get(0) == 2);
}

/// Blocking transfers, with the sizes that staging is for.
inline void large_transfers(const Context& context) {
    Ints values(300001);
    std::iota(values.begin(), values.end(), 0);
    const Buffer<int> data(context, values.size());
    data.write(values);
    CHECK(data.to_vector() == values);
}
