#include "support/support.hpp"

TEST_CASE("the parts of random ranges tile them exactly") {
    std::mt19937 random(5);
    const Device owner = shared_context().device();
    const auto& device = detail::Internals::state(owner);
    for (int round = 0; round < 300; ++round) {
        const detail::Range range{
            3, {{1 + random() % 300, 1 + random() % 20, 1 + random() % 5}}, {{3, 2, 1}}, {}, false};
        const std::size_t most = 1 + random() % 256;
        const detail::Triple group = detail::preferred_local_size(range.global, most, device);
        REQUIRE(group.product() <= most);
        const detail::Parts parts(range, {detail::Shape::Kind::groups_and_tails, group}, device);
        std::vector<int> visits(range.global.product(), 0);
        for (const detail::Range& part : span(parts.list, parts.count)) {
            if (part.has_local) REQUIRE_FALSE(detail::is_uneven(part));
            const std::size_t *size = part.global.at, *first = part.offset.at;
            for (std::size_t i = 0; i < part.global.product(); ++i) {
                ++visits.at(((first[2] - 1 + i / size[0] / size[1]) * range.global.at[1] + first[1] - 2 +
                             i / size[0] % size[1]) *
                                range.global.at[0] +
                            first[0] - 3 + i % size[0]);
            }
        }

        REQUIRE((visits == std::vector<int>(visits.size(), 1)));
    }
}
