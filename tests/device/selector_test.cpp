#include "support/support.hpp"

TEST_CASE("each filter keeps a device that meets it, and says why another does not") {
    const Device device = shared_context().device();
    const auto rejection = [](const Selector& selector) { return MESSAGE_OF(NoDeviceError, selector.pick()); };
    std::string shouted = device.name();
    for (char& c : shouted) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
    CHECK(Selector(device.type())
              .name(shouted)
              .vendor(device.vendor())
              .platform(device.platform_name())
              .min_compute_units(device.compute_units())
              .min_memory(1024)
              .extension(device.extensions().at(0))
              .index(0)
              .pick() == device);
    CHECK_NAMES(rejection(Selector().vendor("acme")), device.name(), "'acme' in its vendor");
    CHECK_NAMES(rejection(Selector().platform("acme")), "'acme' in its platform");
    CHECK_NAMES(rejection(Selector().extension("cl_khr")), "does not have extension cl_khr");
    CHECK_NAMES(rejection(Selector().min_compute_units(100000)), "100000",
                "but " + std::to_string(device.compute_units()));
    CHECK_NAMES(rejection(Selector().min_memory(1ULL << 60)), "1152921504606846976 bytes");
    CHECK_NAMES(rejection(Selector().index(99)), "has index 0, not 99");
    CHECK_NAMES(rejection(Selector().where([](const Device&) { return false; }, "a warp drive")),
                "does not have a warp drive");
    CHECK(Selector().name(device.name()).fp64().all().empty() == !device.supports_fp64());
    CHECK(Selector().name("acme").or_else(Selector().vendor("acme")).or_else(device.type()).pick() == device);
    CHECK_NAMES(rejection(Selector().name("first").or_else(Selector().name("second"))), "'first'", "'second'");
    CHECK_NAMES(Selector().explain(), "picked " + device.name());
}

TEST_CASE("selector text has three optional parts") {
    const auto wanted = [](const char* text) {
        const std::string report = Selector::parse(text).explain();
        const std::size_t start = report.find("wanted: ") + 8;
        return report.substr(start, report.find('\n', start) - start);
    };
    const ScopedVariable no_narrowing("CLWRAP_DEVICE", "");
    const std::string anywhere = " in its name, vendor or platform";
    CHECK(wanted("gpu:nvidia:1") == "type gpu, 'nvidia'" + anywhere + ", index 1");
    CHECK(wanted(" GPU : 2 ") == "type gpu, index 2");
    CHECK(wanted("nvidia:1") == "'nvidia'" + anywhere + ", index 1");
    CHECK(wanted("gpu:309000:") == "type gpu, '309000'" + anywhere);
    CHECK(wanted("::3") == "index 3");
    CHECK(wanted("3") == "index 3");
    CHECK(wanted("any") == "any device");
    CHECK(wanted("") == "any device");
    for (const char* bad : {"gpu:a:b", "gpu:a:1:2", "gpx:a:1", "a:b", "gpu:-1", "gpu:a:99999999999999999999999"}) {
        CHECK_NAMES(MESSAGE_OF(ArgumentError, Selector::parse(bad)), bad, "type:text:index");
    }
}

TEST_CASE("CLWRAP_DEVICE narrows only picks that name no device") {
    const Device device = shared_context().device();
    const ScopedVariable narrowing("CLWRAP_DEVICE", "no such thing");
    CHECK_NAMES(MESSAGE_OF(NoDeviceError, Context()), "CLWRAP_DEVICE=no such thing", device.name());
    CHECK_THROWS_AS(Selector().min_memory(1).all(), NoDeviceError);
    CHECK(Context(device.type()).device() == device);
    const ScopedVariable malformed("CLWRAP_DEVICE", "a:b:c:d");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, Context()), "CLWRAP_DEVICE 'a:b:c:d'");
}

TEST_CASE("CLWRAP_DEVICE takes quotes, and a word for on or off narrows nothing") {
    const auto report = [](const char* value) {
        const ScopedVariable narrowing("CLWRAP_DEVICE", value);
        return Selector().explain();
    };
    CHECK_NAMES(report(" \"ANY::0\" "), "within CLWRAP_DEVICE=ANY::0\n", "is picked");
    CHECK_NAMES(report("0"), "within CLWRAP_DEVICE=0\n");
    for (const char* word : {"off", "FALSE", "On"}) CHECK(report(word) == report(""));
}
