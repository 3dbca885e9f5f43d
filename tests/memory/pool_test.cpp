#include "support/support.hpp"

TEST_CASE("a pool reuses memory within its limit", "[unchecked]") {
    const Context context;
    const BufferPool pool(context, 10000);
    for (int round = 0; round < 3; ++round) {
        const Buffer<int> buffer = pool.allocate<int>(1000 + std::size_t(round));
        buffer.fill(round);
        CHECK(buffer.to_vector() == std::vector<int>(buffer.size(), round));
    }
    CHECK(pool.statistics().hits == 2);
    {
        const std::vector<Buffer<int>> held{pool.allocate<int>(1000), pool.allocate<int>(1000),
                                            pool.allocate<int>(1000), pool.allocate<int>(9000)};
    }
    CHECK(pool.statistics().idle_bytes == 8192);
    pool.clear();
    CHECK(Buffer<int>::retain(pool.allocate<int>(1000).native()).size() == 1000);
    CHECK(pool.statistics().idle_bytes == 0);
}

TEST_CASE("pooled memory is not reused while any queue needs it") {
    const Context context;
    const BufferPool pool(context, 1 << 20);
    const Buffer<int> copy(context, 100);
    const UserEvent gate = context.make_user_event();
    {
        const Buffer<int> first = pool.allocate<int>(100);
        first.fill(1).wait();
        first.copy_to(copy, on(context.make_queue()).after(gate));
    }
    const Buffer<int> second = pool.allocate<int>(100);
    second.fill(2).wait();
    CHECK(pool.statistics().hits == 0);
    gate.complete();
    context.finish();
    CHECK(copy.to_vector() == std::vector<int>(100, 1));
    CHECK(pool.allocate<int>(100).size() == 100);
    CHECK(pool.statistics().hits == 1);
}
