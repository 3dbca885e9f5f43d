#pragma once

#include "common.hpp"

inline const char* const kernels_code = R"(
    typedef float real;
    typedef struct { int a, b; } Pair;
    kernel void mix_all(real a, int2 v, Pair pair, uint choice, long bits, global const int* x, constant int* c,
                        global int* absent, local int* scratch, global int* result) {
        scratch[0] = x[0];
        *result = (int)a + v.y + pair.b + choice + (int)bits + scratch[0] + c[0] + (absent == 0);
    }
    kernel void ids(global int* x) {
        x[get_global_id(0) + get_global_size(0) * (get_global_id(1) + get_global_size(1) * get_global_id(2))] =
            get_local_size(0) * get_local_size(1) * get_local_size(2);
    }
    kernel __attribute__((reqd_work_group_size(2, 1, 1))) void pairs(global int* x) {
        local int shared[64];
        shared[get_local_id(0) + x[0]] = 7;
        barrier(CLK_LOCAL_MEM_FENCE);
        x[1] = shared[x[0]];
    })";

inline void arguments(const Program& program) {
    struct Pair {
        int a, b;
    };
    enum Choice { eight = 8 };
    const Kernel kernel = program.kernel("mix_all");
    const int x[] = {32};
    Ints result(1);
    kernel(1, 1.0, cl_int2{{0, 2}}, Pair{0, 4}, eight, raw(cl_long{16}), in(x), in(Ints{64}), nullptr, local<int>(1),
           out(span(result)));
    CHECK(result[0] == 128);
    CHECK_THROWS(ArgumentError, kernel(1));

    const Signature signature = kernel.signature();
    const std::vector<Parameter>& all = signature.parameters;
    CHECK(signature.known && signature.name == "mix_all" && all.size() == 10);
    CHECK(all[0].name == "a" && all[0].type == "real" && all[0].resolved == "float" && all[0].size == 4);
    CHECK(all[0].space == AddressSpace::none && all[5].space == AddressSpace::global && all[5].is_const &&
          !all[5].access);
    CHECK(all[6].space == AddressSpace::constant && all[8].space == AddressSpace::local);
    CHECK(all[5].declaration() == "global const int* x" && printed(signature) == signature.to_string());
    CHECK(program.kernel("ids").signature().to_string() == "ids(global int* x)");
}

inline void launches(const Program& program) {
    const Context context = program.context();
    const Kernel ids = program.kernel("ids");
    const auto run = [&](const Launch& launch) {
        Ints x(4);
        ids(launch, inout(x));
        return x;
    };
    CHECK(run(0) == Ints(4) && run({2, 2})[3] != 0 && run({1, 2U, std::size_t{2}})[3] != 0);
    CHECK(run(Launch(2).local(2).offset(1)) == Ints{0, 2, 2, 0} && run(Launch(3).local(2).round_up()) == Ints(4, 2));
    CHECK(run(Launch(2, 2).local(1, 2).offset(0, 0)) == Ints(4, 2) && run(Launch::groups(2).local(2)) == Ints(4, 2));
    CHECK(run(Launch::groups(1, 1, 1).local(1, 2, 2).offset(0, 0, 0)) == Ints(4, 4));
    CHECK_THROWS(ArgumentError, Launch(-1));

    const Program scaling(context, scale_code);
    const Kernel scale = scaling.kernel();
    const Buffer<int> buffer(context, {1, 2, 3});
    const Event first = scale.enqueue(Launch(3).independent().on(context.make_queue()), buffer, 2);
    const Event second = scale.enqueue(Launch(2).after(first), buffer, 3);
    scale(Launch(1).after({first, second}).after(std::vector<Event>{first}, second), buffer, 5);
    CHECK(buffer.to_vector() == Ints{30, 12, 6});
    CHECK_THROWS(ArgumentError, scale(1, Buffer<float>(context, 1), 2));

    const Binding binding = scale.bind(buffer, -1);
    check_handle(binding);
    binding(1);
    binding.set(1, 2).set("x", buffer).enqueue(3).wait();
    scale.bind().set(std::size_t{0}, buffer).set(std::string("factor"), 10)(Launch(1));
    CHECK(buffer.to_vector() == Ints{-600, 24, 12} && Kernel::retain(binding.native()).name() == "scale");
    CHECK_THROWS(ArgumentError, scale.bind(buffer)(1));
}

inline void kernel_facts(const Program& program) {
    const Device device = program.context().device();
    const Kernel kernel = program.kernel("pairs");
    check_native(kernel, clRetainKernel);
    CHECK(kernel.name() == "pairs" && kernel.context() == program.context() &&
          kernel.info<cl_uint>(CL_KERNEL_NUM_ARGS) == 1);
    CHECK(kernel.required_work_group_size() == Sizes{2, 1, 1} &&
          program.kernel("ids").required_work_group_size().empty());
    CHECK_IS(std::size_t, kernel.group_info<std::size_t>(CL_KERNEL_WORK_GROUP_SIZE), kernel.max_work_group_size());
    CHECK_IS(std::size_t, kernel.group_info<std::size_t>(CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, device),
             kernel.preferred_work_group_multiple());
    CHECK_IS(std::uint64_t, kernel.group_info<cl_ulong>(CL_KERNEL_PRIVATE_MEM_SIZE), kernel.private_memory());
    CHECK_IS(std::uint64_t, kernel.local_memory(device), kernel.local_memory());
    CHECK(kernel.local_memory() >= 256 && kernel.private_memory(device) == kernel.private_memory());
    CHECK(kernel.max_work_group_size(device) == kernel.max_work_group_size());
    CHECK(kernel.preferred_work_group_multiple(device) == kernel.preferred_work_group_multiple());
    if (!available(device.supports_sub_groups(), "sub-groups")) {
        CHECK_THROWS(UnsupportedError, kernel.sub_group_size({2}));
        CHECK_THROWS(UnsupportedError, kernel.sub_group_count({2}, device));
        return;
    }
    CHECK(kernel.sub_group_size({2}) * kernel.sub_group_count({2}) >= 2);
    CHECK(kernel.sub_group_size({2}, device) * kernel.sub_group_count({2}, device) >= 2);
}
