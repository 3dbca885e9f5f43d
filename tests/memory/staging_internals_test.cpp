#include "support/support.hpp"

TEST_CASE("staged transfers give what plain ones do", "[threads]") {
    SKIP_UNLESS(!running_on("Oclgrind"), "Oclgrind is not thread-safe");
    // A device object of its own, which is taken for a discrete GPU whatever it is.
    const Device device = Device::retain(shared_context().device().native());
    detail::Internals::state(device).type = DeviceType::gpu;
    detail::Internals::state(device).shares_memory = false;
    const Context staged(device), plain(device, ContextOptions().staging(false));
    constexpr std::size_t least = detail::Staging::smallest_transfer / 8, size = 2 * least + 12345;
    std::mt19937_64 random(4);
    const Buffer<std::uint64_t> a(staged, counting<std::uint64_t>(size)), b(plain, counting<std::uint64_t>(size));
    for (int round = 0; round < 3; ++round) {
        std::vector<std::uint64_t> values = counting<std::uint64_t>(least + random() % least, random());
        const std::size_t offset = random() % (size - values.size());
        a.write(values, offset);
        b.write(values, offset);
        std::vector<std::uint64_t> expected = values;
        a.read(values, offset / 2);
        b.read(expected, offset / 2);
        CHECK((values == expected));
    }
    const auto has_area = [](const Context& context) {
        return bool(detail::Internals::state(context).memory->staging.area);
    };
    CHECK(has_area(staged));
    CHECK_FALSE(has_area(plain));
}
