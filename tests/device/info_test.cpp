#include "support/support.hpp"

TEST_CASE("every object answers a query in the query's own type, with and without throwing") {
    const Context context(shared_context().device(), ContextOptions().profiling());
    const Device device = context.device();
    const Program program(context, saxpy_code);
    const Kernel kernel = program.kernel();
    const Buffer<float> buffer(context, 10, Access::read_only);
    const Event filled = buffer.fill(1);
    filled.wait();

    static_assert(std::is_same_v<decltype(device.info<CL_DEVICE_MAX_CLOCK_FREQUENCY>()), cl_uint>);
    static_assert(std::is_same_v<decltype(device.try_info<CL_DEVICE_NAME>()), Result<std::string>>);
    CHECK(Platform::of(device).info<CL_PLATFORM_NAME>() == device.platform_name());
    CHECK(device.info<CL_DEVICE_GLOBAL_MEM_SIZE>() == device.global_memory());
    CHECK(device.info<CL_DEVICE_MAX_WORK_ITEM_SIZES>().at(1) == device.max_work_item_sizes()[1]);
    CHECK(context.info<CL_CONTEXT_DEVICES>() == std::vector<cl_device_id>{device.native()});
    CHECK(context.queue().info<CL_QUEUE_DEVICE>() == device.native());
    CHECK(buffer.info<CL_MEM_SIZE>() == 40);
    CHECK(filled.info<CL_EVENT_COMMAND_EXECUTION_STATUS>() == CL_COMPLETE);
    CHECK(filled.info<CL_PROFILING_COMMAND_END>() == filled.info<cl_ulong>(CL_PROFILING_COMMAND_END));
    CHECK(program.info<CL_PROGRAM_NUM_KERNELS>() == 1);
    CHECK(kernel.info<CL_KERNEL_FUNCTION_NAME>() == "saxpy");
    CHECK(kernel.group_info<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>() == std::array<std::size_t, 3>{});

    CHECK(*Platform::of(device).try_info<CL_PLATFORM_NAME>() == device.platform_name());
    CHECK(*device.try_info<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS) == device.compute_units());
    CHECK(*device.try_info<bool>(CL_DEVICE_AVAILABLE));
    CHECK(*context.try_info<CL_CONTEXT_NUM_DEVICES>() == 1);
    CHECK(*buffer.try_info<CL_MEM_SIZE>() == 40);
    CHECK(*filled.try_info<CL_EVENT_CONTEXT>() == context.native());
    CHECK(*program.try_info<CL_PROGRAM_KERNEL_NAMES>() == "saxpy");
    CHECK(*kernel.try_info<CL_KERNEL_NUM_ARGS>() == 3);
    CHECK(*kernel.try_group_info<CL_KERNEL_WORK_GROUP_SIZE>(device) == kernel.group_info<CL_KERNEL_WORK_GROUP_SIZE>());
}

TEST_CASE("images and samplers answer typed queries") {
    SKIP_UNLESS(shared_context().device().supports_images(), "the device has no images");
    const Image<cl_float4> image(shared_context(), {5, 3});
    CHECK(image.info<CL_IMAGE_WIDTH>() == 5);
    CHECK(image.info<CL_IMAGE_FORMAT>().image_channel_order == CL_RGBA);
    CHECK(*image.try_info<CL_MEM_TYPE>() == CL_MEM_OBJECT_IMAGE2D);
    CHECK(Sampler(shared_context(), Filter::linear).info<CL_SAMPLER_FILTER_MODE>() == CL_FILTER_LINEAR);
}

TEST_CASE("each form of a query hides the timestamps that only self-tuning takes") {
    const Queue queue = Context(shared_context().device()).queue();
    const cl_command_queue_properties expected = queue.is_profiling() ? CL_QUEUE_PROFILING_ENABLE : 0;
    CHECK(queue.info<CL_QUEUE_PROPERTIES>() == expected);
    CHECK(*queue.try_info<CL_QUEUE_PROPERTIES>() == expected);
}

TEST_CASE("a query that fails is named, and try_info returns the error") {
    const Device device = shared_context().device();
    CHECK_NAMES(MESSAGE_OF(ArgumentError, device.info<cl_uint>(CL_DEVICE_GLOBAL_MEM_SIZE)),
                "CL_DEVICE_GLOBAL_MEM_SIZE (0x101F) has 8 bytes", "has 4");
    CHECK_NAMES(MESSAGE_OF(Error, device.info<std::string>(CL_KERNEL_FUNCTION_NAME)),
                "querying CL_KERNEL_FUNCTION_NAME (0x1190) failed");
    const auto number = device.try_info<cl_uint>(0x7FF0);
    const auto text = device.try_info<std::string>(0x7FF0);
    const auto list = device.try_info<std::vector<int>>(0x7FF0);
    REQUIRE((!number && !text && !list));
    CHECK_NAMES(number.error().what(), "querying information 0x7FF0 failed");
    CHECK(text.error().code() == list.error().code());
    CHECK_FALSE(Buffer<int>().try_info<CL_MEM_SIZE>());
    CHECK_FALSE(saxpy().try_group_info<char>(CL_KERNEL_WORK_GROUP_SIZE));
}
