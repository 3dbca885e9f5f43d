// CLHPP asks the driver on its own, and so is the oracle for information.
#include <clwrap/clhpp.hpp>

#include "support/support.hpp"

namespace {

std::string clean(const std::string& text) {
    const std::string plain = text.substr(0, text.find('\0'));
    const std::size_t first = plain.find_first_not_of(' ');
    return first == std::string::npos ? "" : plain.substr(first, plain.find_last_not_of(' ') + 1 - first);
}

}  // namespace

TEST_CASE("platforms and devices agree with CLHPP") {
    std::vector<cl::Platform> expected;
    cl::Platform::get(&expected);
    REQUIRE(platforms().size() == expected.size());
    for (std::size_t i = 0; i < expected.size(); ++i) {
        CHECK(platforms()[i].name() == clean(expected[i].getInfo<CL_PLATFORM_NAME>()));
        CHECK(platforms()[i].vendor() == clean(expected[i].getInfo<CL_PLATFORM_VENDOR>()));
        CHECK(from_clhpp(expected[i]).version() == clean(expected[i].getInfo<CL_PLATFORM_VERSION>()));
    }
    REQUIRE_FALSE(devices().empty());
    for (const Device& device : devices()) {
        const cl::Device oracle = to_clhpp(device);
        CHECK(device.name() == clean(oracle.getInfo<CL_DEVICE_NAME>()));
        CHECK(device.vendor() == clean(oracle.getInfo<CL_DEVICE_VENDOR>()));
        CHECK(device.version() == clean(oracle.getInfo<CL_DEVICE_VERSION>()));
        CHECK(device.driver_version() == clean(oracle.getInfo<CL_DRIVER_VERSION>()));
        CHECK((device.type() == DeviceType::cpu) == ((oracle.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_CPU) != 0));
        CHECK(device.compute_units() == oracle.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>());
        CHECK(device.global_memory() == oracle.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>());
        CHECK(device.local_memory() == oracle.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>());
        CHECK(device.max_allocation() == oracle.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>());
        CHECK(device.max_work_group_size() == oracle.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>());
        CHECK(device.max_work_item_sizes() == oracle.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>());
        CHECK(device.slice_alignment() * 8 == oracle.getInfo<CL_DEVICE_MEM_BASE_ADDR_ALIGN>());
        CHECK(device.supports_images() == (oracle.getInfo<CL_DEVICE_IMAGE_SUPPORT>() != 0));
        CHECK(device.supports_fp64() == holds(oracle.getInfo<CL_DEVICE_EXTENSIONS>(), "cl_khr_fp64"));
        CHECK(device.info<cl_uint>(CL_DEVICE_ADDRESS_BITS) == oracle.getInfo<CL_DEVICE_ADDRESS_BITS>());
        CHECK(device.info<std::vector<std::size_t>>(CL_DEVICE_MAX_WORK_ITEM_SIZES) ==
              oracle.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>());
    }
}

TEST_CASE("a kernel's information agrees with CLHPP") {
    const cl::Kernel oracle = to_clhpp(saxpy());
    const cl::Device device = to_clhpp(shared_context().device());
    CHECK(saxpy().max_work_group_size() == oracle.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device));
    CHECK(saxpy().preferred_work_group_multiple() ==
          oracle.getWorkGroupInfo<CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE>(device));
    CHECK(saxpy().local_memory() == oracle.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(device));
    CHECK(saxpy().private_memory() == oracle.getWorkGroupInfo<CL_KERNEL_PRIVATE_MEM_SIZE>(device));
    CHECK(saxpy().signature().parameters[1].type == clean(oracle.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(1)));
}

TEST_CASE("conversions take one reference, and refuse what does not fit", "[unchecked]") {
    const Buffer<float> buffer(shared_context(), 4);
    {
        const cl::Buffer shared = to_clhpp(buffer);
        CHECK(shared.getInfo<CL_MEM_REFERENCE_COUNT>() == 2);
    }
    CHECK(buffer.info<cl_uint>(CL_MEM_REFERENCE_COUNT) == 1);
    CHECK_THROWS_AS(from_clhpp(cl::Context()), ArgumentError);
    CHECK_NAMES(MESSAGE_OF(ArgumentError, saxpy()(4, to_clhpp(buffer), buffer, buffer)), "'a' needs a value");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, saxpy()(4, 1, to_clhpp(Buffer<float>(Context(), 4)), buffer)),
                "another context");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, to_clhpp<cl::Image3D>(Image<cl_float4>(shared_context(), {2, 2}))),
                "image3d_t", "image2d_t");
}

TEST_CASE("a buffer of CLHPP's is ordered like the Buffer that it stands for") {
    const Context context;
    const Buffer<float> x(context, 4, 0), y(context, 4, 0);
    const UserEvent gate = context.make_user_event();
    const cl::Buffer theirs = to_clhpp(x);
    x.fill(7, after(gate));
    const Event later = kernel_from(saxpy_code, {}, context).enqueue(Launch(4).on(context.make_queue()), 1, theirs, y);
    CHECK_FALSE(later.wait_for(std::chrono::milliseconds(20)));
    gate.complete();
    CHECK(y.get(3) == 7);
}
