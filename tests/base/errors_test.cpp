#include <set>

#include "support/support.hpp"

TEST_CASE("every listed code has a name and a meaning") {
    CHECK(error_name(-54) == "CL_INVALID_WORK_GROUP_SIZE");
    CHECK(error_name(CL_OUT_OF_RESOURCES) == "CL_OUT_OF_RESOURCES");
    CHECK(error_name(-1001) == "CL_PLATFORM_NOT_FOUND_KHR");
    CHECK(error_name(-1142) == "CL_INVALID_SEMAPHORE_KHR");
    CHECK(error_message(-46) == "CL_INVALID_KERNEL_NAME (-46): the program has no kernel of this name");
    std::set<std::string_view> names;
    const std::pair<int, int> runs[] = {{1, 19},      {30, 72},     {1000, 1013}, {1057, 1059},
                                        {1092, 1101}, {1106, 1108}, {1121, 1130}, {1138, 1142}};
    for (const auto& [first, last] : runs) {
        for (int code = first; code <= last; ++code) {
            CHECK(names.insert(error_name(-code)).second);
            CHECK_FALSE(holds(error_message(-code), "driver's own"));
        }
    }
    CHECK(error_message(-9999) == "CL_UNKNOWN_ERROR (-9999): a code of the driver's own");
}

TEST_CASE("a Result holds the value or the error with its class") {
    const Result<Program> broken = Program::try_build(shared_context(), "kernel void f(global int* p) { oops; }");
    REQUIRE_FALSE(broken);
    const auto* error = dynamic_cast<const BuildError*>(&broken.error());
    REQUIRE(error != nullptr);
    CHECK(error->diagnostics().at(0).line == 1);
    CHECK_THROWS_AS(broken.value(), BuildError);
    CHECK_THROWS_AS(Selector().name("no such device").try_pick().value(), NoDeviceError);
    CHECK(Context::try_create(Selector().name("no such device")).error().code() == CL_DEVICE_NOT_FOUND);
    CHECK(Buffer<int>::try_create(shared_context(), SIZE_MAX).error().code() == CL_INVALID_BUFFER_SIZE);

    const Result<Buffer<int>> buffer = Buffer<int>::try_create(Context::try_create().value(), 5);
    REQUIRE(buffer.has_value());
    CHECK(buffer->size() == 5);
    CHECK_NAMES(MESSAGE_OF(Error, buffer.error()), "holds a value");
}

TEST_CASE("information of the wrong size is refused") {
    const Device device = shared_context().device();
    CHECK_NAMES(MESSAGE_OF(ArgumentError, device.info<cl_ulong>(CL_DEVICE_MAX_COMPUTE_UNITS)), "has 4 bytes", "has 8");
    CHECK_THROWS_AS(device.info<cl_uint>(CL_DEVICE_GLOBAL_MEM_SIZE), Error);
    CHECK_NAMES(MESSAGE_OF(Error, device.info<cl_uint>(0x7777)), "0x7777");
    CHECK_THROWS_AS(Buffer<int>::retain(nullptr), ArgumentError);
}
