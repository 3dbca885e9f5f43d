// The parts of staging that decide by time, which forced staging goes round, and the copy to pinned memory.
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

TEST_CASE("staging pauses when most copying threads have lately lost their processors") {
    constexpr std::int64_t millisecond = 1000000;
    detail::Interruptions interruptions;
    std::int64_t now = 1000 * millisecond;
    const auto interrupt = [&](std::initializer_list<std::size_t> threads, std::int64_t apart) {
        for (const std::size_t thread : threads) interruptions.note(thread, 8, now += apart);
        return !interruptions.allows_staging(now);
    };
    CHECK_FALSE(interrupt({0, 1, 2, 3, 0, 1, 2, 3}, millisecond));
    CHECK_FALSE(interrupt({0, 1, 2, 3, 4, 5, 6, 7}, 50 * millisecond));
    CHECK(interrupt({0, 1, 2, 3, 4}, millisecond));
    CHECK_FALSE(interruptions.allows_staging(now + 300 * millisecond));
    CHECK(interruptions.allows_staging(now + 500 * millisecond));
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
