#pragma once

#include "common.hpp"

inline void making_buffers(const Context& context) {
    static_assert(std::is_same_v<Buffer<int>::value_type, int>);
    Ints host{1, 2, 3};
    const auto access_of = [](const Buffer<int>& buffer) {
        return buffer.info<cl_mem_flags>(CL_MEM_FLAGS) & (CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY);
    };
    const Buffer deduced(context, host);
    const Buffer deduced_const(context, std::as_const(host), Access::read_only);
    const Buffer listed(context, {1, 2, 3});
    static_assert(std::is_same_v<decltype(deduced), const Buffer<int>>);
    check_native(deduced, clRetainMemObject);
    CHECK(deduced.to_vector() == host && listed.to_vector() == host && deduced.context() == context);
    CHECK(deduced.size() == 3 && deduced.size_bytes() == 12 && !deduced.empty() && Buffer<int>(context, 0).empty());
    CHECK(access_of(deduced) == CL_MEM_READ_WRITE && access_of(deduced_const) == CL_MEM_READ_ONLY);
    CHECK(access_of(Buffer<int>(context, 3, Access::write_only)) == CL_MEM_WRITE_ONLY);
    CHECK(access_of(Buffer<int>(context, {1, 2}, Access::read_only)) == CL_MEM_READ_ONLY);
    CHECK(access_of(*Buffer<int>::try_create(context, 3, Access::read_write)) == CL_MEM_READ_WRITE);
    CHECK(Buffer<int>(context, {7}).to_vector() == Ints{7} && Buffer<int>(context, 7).size() == 7);
    CHECK(Buffer<int>::try_create(context, 3)->size() == 3 && !Buffer<int>::try_create(context, SIZE_MAX / 2));
    CHECK(Buffer<int>::borrow(context, host, Access::read_only).to_vector() == host);
    {
        const Buffer<int> borrowed = Buffer<int>::borrow(context, span(host));
        borrowed.fill(9);
        CHECK(borrowed.map()[2] == 9 && host[2] == 9);
    }
    CHECK(deduced.as<short>().size() == 6 && deduced.slice(1, 2).to_vector() == Ints{2, 3});
    CHECK_IS(std::vector<std::byte>, deduced.as<std::byte>().to_vector(), deduced.as_bytes().to_vector());
    CHECK_THROWS(ArgumentError, deduced.as<cl_long>());
    CHECK_THROWS(ArgumentError, deduced.slice(2, 2));
}

inline void buffer_commands(const Context& context) {
    const Order order = on(context.queue());
    const Buffer<int> buffer(context, 4), other(context, 6);
    buffer.write(Ints{1, 1, 1, 1});
    buffer.write(Ints{2, 2, 2}, 1);
    buffer.write(Ints{3, 3}, 2, order);
    buffer.write(Ints{4}, order);
    CHECK(buffer.to_vector(order) == Ints{4, 2, 3, 3});
    Ints a(1), b(1), c(1), d(2);
    buffer.read(a);
    buffer.read(b, 1);
    buffer.read(c, 2, order);
    buffer.read(d, order);
    CHECK(a[0] == 4 && b[0] == 2 && c[0] == 3 && d == Ints{4, 2});
    CHECK_THROWS(ArgumentError, buffer.read(d, 3));

    const Ints lasting{5, 5, 5, 5};
    const Transfer transfer = buffer.write_async(lasting);
    check_handle(transfer);
    const Event converted = transfer;
    CHECK(converted.native() == transfer.native() && transfer.event().native() == transfer.native());
    buffer.write_async(Ints{6, 6, 6}, 1).wait();
    buffer.write_async(Ints{7, 7}, 2, after(transfer)).wait();
    buffer.write_async(Ints{8}, order).wait();
    const std::vector<Transfer> reads{buffer.read_async(a), buffer.read_async(span(b), 1),
                                      buffer.read_async(c, 2, order), buffer.read_async(d, order)};
    buffer.fill(1, after(reads)).wait();
    for (const Transfer& read : reads) read.wait();
    CHECK(a[0] == 8 && b[0] == 6 && c[0] == 7 && d == Ints{8, 6});

    buffer.fill(2, 1, 3);
    buffer.fill(3, 3, 1, order);
    other.fill(0);
    buffer.copy_to(other, 2).wait();
    buffer.slice(3, 1).copy_to(other);
    buffer.slice(1, 1).copy_to(other, 1, order);
    CHECK(other.to_vector() == Ints{3, 2, 1, 2, 2, 3});
    buffer.copy_to(other, order);
    wait({other.migrate_to_host(), other.migrate(), other.migrate_to_host(order), other.migrate(order)});
    CHECK(other.to_vector() == Ints{1, 2, 2, 3, 2, 3});

    const Mapping<int> mapping = buffer.map(MapMode::overwrite);
    check_handle(mapping);
    std::iota(mapping.begin(), mapping.end(), 10);
    CHECK(mapping.size() == 4 && mapping.data() == &mapping[0]);
    mapping.unmap();
    buffer.map(order)[0] += 10;
    buffer.map(MapMode::read_write)[1] += 10;
    CHECK(buffer.map(MapMode::read, order)[3] == 13 && buffer.to_vector() == Ints{20, 21, 12, 13});
}

inline void blocks(const Context& context) {
    const Ints host{1, 2, 3, 4, 5, 6};
    const Buffer<int> buffer(context, Ints(6)), other(context, Ints(6));
    const Block rows = Block::row_major(2, 3), columns = Block::column_major(3, 2);
    buffer.write_block(host, rows.part({0, 1}, {2, 2}), rows.part({0, 0}, {2, 2}));
    buffer.write_block(host, Block::grid(6).part({0}, {1}), Block::grid(6).part({5}, {1}), Order());
    CHECK(buffer.to_vector() == Ints{2, 3, 0, 5, 6, 1});
    Ints part(2);
    buffer.read_block(part, columns.part({1, 0}, {1, 2}), Block::column_major(1, 2));
    CHECK(part == Ints{3, 6});
    buffer.read_block(part, Block::grid(3, 2).part({0, 0}, {1, 2}), Block::grid(1, 2), Order());
    CHECK(part == Ints{2, 5});
    const Block volume = Block::grid(1, 2, 3);
    buffer.copy_block_to(other, volume.part({0, 0, 2}, {1, 2, 1}), volume.part({0, 0, 0}, {1, 2, 1})).wait();
    buffer.copy_block_to(other, rows.part({0, 0}, {1, 1}), rows.part({std::size_t{1}, 2U}, {1, 1}), Order());
    CHECK(other.to_vector() == Ints{6, 1, 0, 0, 0, 2});
    CHECK_THROWS(ArgumentError, rows.part({1, 1}, {2, 2}));
}

inline void pools(const Context& context) {
    const BufferPool pool(context, 1 << 20);
    check_handle(pool);
    CHECK(pool.allocate<int>(100).size() == 100);
    context.finish();
    CHECK(pool.try_allocate<int>(100)->size() == 100);
    context.finish();
    CHECK(pool.statistics().hits == 1 && pool.statistics().misses == 1 && pool.statistics().idle_bytes >= 400);
    pool.clear();
    CHECK(pool.statistics().idle_bytes == 0);
}

template <template <class> class Allocator>
void check_allocator(const Context& context) {
    using Traits = std::allocator_traits<Allocator<int>>;
    static_assert(std::is_same_v<typename Allocator<int>::value_type, int>);
    static_assert(Traits::propagate_on_container_move_assignment::value && Traits::propagate_on_container_swap::value);
    const Allocator<int> allocator = context;
    const Allocator<char> rebound = allocator;
    CHECK(allocator == rebound && !(allocator != rebound));
    int* const memory = allocator.allocate(2);
    memory[1] = 5;
    CHECK(Buffer<int>(context, span(memory + 1, 1)).to_vector() == Ints{5});
    allocator.deallocate(memory, 2);
}

inline void pinned_memory(const Context& context) {
    check_allocator<PinnedAllocator>(context);
    static_assert(std::is_base_of_v<std::vector<int, PinnedAllocator<int>>, PinnedVector<int>>);
    CHECK(PinnedVector<int>(context).empty() && PinnedVector<int>(context, 2).at(1) == 0);
    CHECK(PinnedVector<int>(context, 2, 7).at(1) == 7 && PinnedVector<int>(context, Ints{1, 2}).at(1) == 2);
    const PinnedVector listed(context, {3, 4});
    CHECK(Buffer(context, listed).to_vector() == Ints{3, 4});
}

inline void shared_memory(const Context& context) {
    static_assert(std::is_base_of_v<std::vector<int, SvmAllocator<int>>, SvmVector<int>>);
    const Kernel scale = Program(context, scale_code).kernel();
    for (const Svm kind : {Svm::coarse, Svm::fine, Svm::fine_atomics}) {
        if (!supports_svm(context.device(), kind)) {
            CHECK_THROWS(UnsupportedError, SvmAllocator<int>(context, kind));
            continue;
        }
        const SvmVector<int> listed(context, {1, 2}, kind), copied(context, Ints{3}, kind), zeros(context, 2, kind);
        scale.enqueue(2, listed, 5).wait();
        CHECK(listed[1] == 10 && copied.at(0) == 3 && zeros.at(1) == 0);
        CHECK(listed.get_allocator() == SvmAllocator<int>(context, kind));
    }
    if (!available(supports_svm(context.device()), "shared virtual memory")) return;
    check_allocator<SvmAllocator>(context);
    SvmVector<int> listed(context, {1, 2}), copied(context, Ints{3});
    scale(1, svm(listed.data() + 1), 2);
    scale(1, svm(copied.data(), {listed.data()}), 3);
    CHECK(listed[0] == 1 && listed[1] == 4 && copied[0] == 9);
    CHECK(SvmVector<int>(context).empty() && SvmVector<int>(context, 2).size() == 2);
}
