#include "fixture.hpp"

namespace {

constexpr cl_bitfield queue_priority = 0x1096, queue_throttle = 0x1097;

}  // namespace

TEST_CASE_METHOD(OnTestDriver, "a device is picked by its UUID, however that is written") {
    driver.devices = Control::Devices::two_gpus;
    driver.uuid = {0xD5, 0xF1, 0xA0, 0xC2, 0x77, 0xB3, 0x4E, 0x19, 0x8C, 0x60, 0x01, 0x23, 0x45, 0x67, 0x89, 0xAB};
    CHECK(devices().at(0).uuid() == "d5f1a0c2-77b3-4e19-8c60-0123456789ab");
    const ScopedVariable narrowing("CLWRAP_DEVICE", "gpu:test:0");
    for (const char* text : {"d5f1a0c2-77b3-4e19-8c60-0123456789ac", "D5F1A0C277B34E198C600123456789AC",
                             "GPU-d5f1a0c2-77b3-4e19-8c60-0123456789ac", "{d5f1a0c2-77b3-4e19-8c60-0123456789ac}\n"})
        CHECK(names(Selector().uuid(text).all()) == "Test GPU B|");

    CHECK_NAMES(MESSAGE_OF(NoDeviceError, Selector().uuid("d5f1a0c2-77b3-4e19-8c60-0123456789ad").pick()),
                "does not have UUID d5f1a0c2-77b3-4e19-8c60-0123456789ad", "0123456789ab", "0123456789ac");
    for (const char* text :
         {"", "d5f1a0c2", "d5f1a0c2-77b3-4e19-8c60-0123456789ag", "d5f1a0c2-77b3-4e19-8c60-0123456789abc"})
        CHECK_NAMES(MESSAGE_OF(ArgumentError, Selector().uuid(text)), "'"s + text + "' is not a UUID");
}

TEST_CASE_METHOD(OnTestDriver, "a UUID of zeros identifies nothing") {
    driver.uuid.assign(16, 0);
    CHECK(devices().at(0).uuid().empty());
    CHECK_FALSE(Selector().uuid(std::string(32, '0')).try_pick());
}

TEST_CASE_METHOD(OnTestDriver, "a PCI address is read through the extension that the driver has") {
    driver.devices = Control::Devices::two_gpus;
    CHECK(devices().at(0).pci_address().empty());
    CHECK_FALSE(Selector().pci_address("0000:00:00.0").try_pick());

    driver.more_extensions =
        GENERATE("cl_khr_pci_bus_info", "cl_nv_device_attribute_query", "cl_amd_device_attribute_query");
    CAPTURE(driver.more_extensions);
    CHECK(devices().at(0).pci_address() == "0000:3b:1c.5");
    for (const char* text : {"0000:3c:1c.5", "3C:1C.5", "00000000:3C:1C.5", " 0:3c:1c.5\n"})
        CHECK(Context(Selector().pci_address(text)).device().name() == "Test GPU B");
    CHECK_NAMES(MESSAGE_OF(NoDeviceError, Selector().pci_address("0001:3b:1c.5").pick()),
                "does not have PCI address 0001:3b:1c.5", "0000:3b:1c.5");
}

TEST_CASE_METHOD(OnTestDriver, "a PCI address may have a wide domain, and must have the usual form") {
    driver.more_extensions = GENERATE("cl_khr_pci_bus_info", "cl_nv_device_attribute_query");
    driver.pci_domain = 0x10002;
    CHECK(Selector().pci_address("10002:3b:1c.5").pick().pci_address() == "00010002:3b:1c.5");
    CHECK_FALSE(Selector().pci_address("0002:3b:1c.5").try_pick());
    for (const char* text : {"", "3b", "3b:00", "0000:3b:00:0", "0000:3g:00.0", ":3b:00.0", "100010002:3b:1c.5"})
        CHECK_NAMES(MESSAGE_OF(ArgumentError, Selector().pci_address(text)), "'"s + text + "'", "0000:3b:00.0");
}

TEST_CASE_METHOD(OnTestDriver, "queue properties reach the driver, through OpenCL 2.0 or the extension") {
    if (GENERATE(true, false)) {
        driver.version = driver.platform_version = "OpenCL 2.0 test";
    } else {
        driver.more_extensions = "cl_khr_create_command_queue";
    }
    const Context context(ContextOptions().tune_launches(false));
    CHECK(driver.queue_properties.empty());
    const Queue queue = context.make_queue(
        QueueOptions().property(queue_priority, 1).property(queue_throttle, 2).property(queue_priority, 4).profiling());
    CHECK(driver.queue_properties == std::vector<std::uint64_t>{queue_priority, 4, queue_throttle, 2,
                                                                CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE});
    CHECK(queue.is_profiling());
    CHECK(Buffer<int>(context, 2, 6).get(1, on(queue)) == 6);

    CHECK_NAMES(MESSAGE_OF(Error, context.make_queue(QueueOptions().property(0x4242, 7))), "'Test CPU'", "0x4242 = 7",
                "CL_INVALID_VALUE");
}

TEST_CASE_METHOD(OnTestDriver, "a device of OpenCL 1.2 has no queue properties") {
    CHECK_NAMES(MESSAGE_OF(UnsupportedError, Context().make_queue(QueueOptions().property(queue_priority, 1))),
                "'Test CPU' does not support queue properties");
}
