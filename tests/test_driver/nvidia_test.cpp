// The faults of NVIDIA's driver that clwrap works round, acted out.
#include "fixture.hpp"
#include "vendors.hpp"

TEST_CASE_METHOD(OnTestDriver, "overlapping slices of a buffer that has never been on the device share their data") {
    test_driver::pose_as(test_driver::nvidia);
    driver.allocates_at_first_use = driver.sub_buffers_need_resident_parent = true;
    const Context context;
    const Kernel scale = kernel_from(scale_code, {}, context);
    std::vector<int> host(8, 1);
    const auto whole = Buffer<int>::borrow(context, host);
    scale(2, whole.slice(0, 2), 2);
    scale(4, whole.slice(0, 4), 3);
    CHECK(whole.to_vector() == std::vector<int>{6, 6, 3, 3, 1, 1, 1, 1});
}

TEST_CASE_METHOD(OnTestDriver, "a parameter takes a buffer after shared virtual memory") {
    test_driver::pose_as(test_driver::nvidia);
    test_driver::offer_shared_memory();
    driver.svm_parameter_takes_no_buffer = true;
    const Context context;
    const Kernel scale = kernel_from(scale_code, {}, context);
    const Buffer<int> buffer(context, {1});
    SvmVector<int> shared(context, 1);
    shared[0] = 1;
    for (int round = 0; round < 2; ++round) {
        scale(1, shared, 2);
        scale(1, buffer, 2);
        scale(1, buffer, 2);
    }
    CHECK(shared[0] == 4);
    CHECK(buffer.get(0) == 16);
}

TEST_CASE_METHOD(OnTestDriver, "a kernel without parameters costs its neighbours none of their checks") {
    test_driver::pose_as(test_driver::nvidia);
    driver.has_parameterless_kernel = true;
    const Context context;
    const Program program(context, scale_code + "\nkernel void idle(void) {}"s);
    CHECK(program.kernel("idle").signature().parameters.empty());
    const Buffer<int> data(context, {2});
    program.kernel("scale")(1, data, 3);
    CHECK(data.get(0) == 6);
    CHECK_NAMES(MESSAGE_OF(ArgumentError, program.kernel("scale")(1, Buffer<float>(context, 1), 3)), "'data'", "float");
}
