// The decisions that forced staging goes round, and its use of pinned memory.
#include <random>

#include "support/support.hpp"

namespace {

/// Of `count` transfers that take `staged` when staged, how many `record` allows. The plain call takes 1.
int staged_among(detail::SpeedRecord& record, int count, double staged) {
    int allowed = 0;
    for (int i = 0; i < count; ++i) {
        if (!record.allows_next()) continue;
        ++allowed;
        record.wants_sample() ? record.note_plain(1) : record.note_staged(staged);
    }
    return allowed;
}

}  // namespace

TEST_CASE("staging goes on while it gains, pauses while it loses, and comes back") {
    detail::SpeedRecord record;
    CHECK(staged_among(record, 1000, 0.4) == 1000);
    record.note_staged(100);
    CHECK(staged_among(record, 1000, 0.4) == 1000);
    CHECK(staged_among(record, 10000, 1.5) < 100);
    staged_among(record, 1024, 0.4);
    CHECK(staged_among(record, 1000, 0.4) == 1000);
}

TEST_CASE("one slow plain call does not make staging look good") {
    detail::SpeedRecord record;
    record.note_plain(1);
    record.note_plain(10);
    record.note_staged(2);
    CHECK_FALSE(record.allows_next());
}

TEST_CASE("a copy to pinned memory is exact at any length and alignment") {
    std::vector<char> from(9000);
    for (std::size_t i = 0; i < from.size(); ++i) from[i] = static_cast<char>(1 + i % 101);
    for (const std::size_t bytes : {0U, 1U, 4095U, 4096U, 4097U, 4159U, 8192U, 8255U}) {
        for (std::size_t offset = 0; offset <= 64; ++offset) {
            CAPTURE(bytes, offset);
            std::vector<char> found(bytes + 128), expected = found;
            std::copy_n(&from[offset / 3], bytes, &expected[offset]);
            detail::copy_uncached(&found[offset], &from[offset / 3], bytes);
            REQUIRE((found == expected));
        }
    }
}

TEST_CASE("staging pins little memory at first, and more as it is used") {
    constexpr std::uint64_t mib = 1 << 20;
    const detail::StagingLimits limits;
    CHECK_FALSE(limits.is_worth_setup(0, 85 * mib));
    CHECK(limits.is_worth_setup(0, 86 * mib));
    CHECK_FALSE(limits.is_worth_setup(252 * mib, mib));
    CHECK(limits.is_worth_setup(253 * mib, mib));
    CHECK(limits.ring_after(255 * mib) == 2 * mib);
    CHECK(limits.ring_after(256 * mib) == 8 * mib);
    CHECK(limits.ring_after(1024 * mib) == 32 * mib);
    CHECK(limits.ring_after(UINT64_MAX) == 32 * mib);
}

TEST_CASE("the pieces that a transfer has in hand never share pinned memory") {
    const Context& context = shared_context();
    detail::PinnedRing ring;
    std::mt19937 random(3);
    for (const std::size_t size : {8192U, 32768U}) {
        ring.grow(detail::Internals::state(context), nullptr, size);
        REQUIRE(ring.size() == size);
        std::vector<span<char>> pieces;
        for (std::size_t i = 0; i < 500; ++i) {
            const std::size_t bytes = random() % 2 == 0 ? ring.largest_piece() : 1 + random() % ring.largest_piece();
            pieces.emplace_back(ring.next_place(bytes), bytes);
            std::memset(pieces[i].data(), static_cast<int>(i % 100), bytes);
            const std::size_t oldest = i - std::min(i, detail::StagingLimits::slot_count - 1);
            const span<char> held = pieces[oldest];
            REQUIRE(std::vector<char>(held.begin(), held.end()) ==
                    std::vector<char>(held.size(), static_cast<char>(oldest % 100)));
        }
    }
}
