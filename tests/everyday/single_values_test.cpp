#include "support/support.hpp"

TEST_CASE("a buffer starts with copies of a value") {
    const Context& context = shared_context();
    CHECK(Buffer<int>(context, 5, -1).to_vector() == std::vector<int>(5, -1));
    CHECK(Buffer<float>(context, 3, 0).to_vector() == std::vector<float>(3, 0));
    CHECK(Buffer<std::size_t>(context, 2, 7).to_vector() == std::vector<std::size_t>(2, 7));
    CHECK(Buffer<int>(context, 0, 9).empty());
    CHECK(Buffer<int>(context, 2, {}).to_vector() == std::vector<int>(2, 0));
    struct Cost {
        int steps = 77;
    };
    CHECK(Buffer<Cost>(context, 2, {}).get(1).steps == 77);

    using Odd = std::array<char, 7>;
    const Odd odd{1, 2, 3, 4, 5, 6, 7};
    CHECK(Buffer<Odd>(context, 1001, odd).to_vector() == std::vector<Odd>(1001, odd));

    const Buffer<int> constant(context, 4, 3, Access::read_only);
    CHECK((constant.info<cl_mem_flags>(CL_MEM_FLAGS) & ~cl_mem_flags{CL_MEM_COPY_HOST_PTR}) == CL_MEM_READ_ONLY);
    CHECK(constant.to_vector(on(context.make_queue())) == std::vector<int>(4, 3));
}

TEST_CASE("a buffer with a value can be made while the default queue waits for a user event") {
    const Context context;
    const UserEvent gate = context.make_user_event();
    const Buffer<int> held(context, 4);
    held.fill(1, after(gate));
    const Buffer<int> made(context, 4, 2);
    gate.complete();
    CHECK(made.to_vector() == std::vector<int>(4, 2));
    CHECK(held.get(3) == 1);
}

TEST_CASE("get and set reach one element") {
    const Buffer<int> buffer(shared_context(), counting(10));
    CHECK(buffer.get(7) == 7);
    buffer.set(7, -7);
    buffer.slice(3, 4).set(1, -4);
    CHECK(buffer.slice(5, 5).get(2) == -7);
    CHECK(buffer.to_vector() == std::vector<int>{0, 1, 2, 3, -4, 5, 6, -7, 8, 9});

    CHECK_NAMES(MESSAGE_OF(ArgumentError, buffer.get(10)), "a read", "offset 10", "a buffer of 10 elements");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, buffer.set(SIZE_MAX, 1)), "a write", "past the end");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, buffer.slice(3, 4).get(4)), "a buffer of 4 elements");
    CHECK_NAMES(MESSAGE_OF(Error, Buffer<int>().get(0)), "this Buffer is empty");

    const Buffer<bool> flags(shared_context(), 2, false);
    flags.set(1, true);
    CHECK(flags.to_vector() == std::vector<bool>{false, true});
    CHECK(flags.get(1));
}

TEST_CASE("get and set follow their Order") {
    const Context context;
    const Queue other = context.make_queue();
    const Buffer<int> buffer(context, 1 << 20, 0);
    buffer.set(5, 2, on(other).after(buffer.fill(1)));
    CHECK(buffer.get(4) == 1);
    CHECK(buffer.get(5) == 2);
    CHECK(buffer.get(5, after(buffer.fill(3, on(other)))) == 3);
    CHECK_THROWS_AS(buffer.get(0, on(shared_context().queue())), ArgumentError);
}

TEST_CASE("in, out and inout take one value") {
    const Kernel kernel = kernel_from(R"(
        kernel void mix_up(global const int* given, global float2* made, global int* count) {
            *made = (float2)(*given, *count);
            ++*count;
        })");
    const int given = 4;
    int count = 10;
    cl_float2 made{};
    kernel(1, in(given), out(made), inout(count));
    CHECK(made.s[0] == 4);
    CHECK(made.s[1] == 10);
    kernel(1, in(given + 1), out(made), inout(count));
    CHECK(made.s[0] == 5);
    CHECK(count == 12);

    const Binding bound = kernel.bind(in(given), out(made), inout(count));
    count = 20;
    bound(1);
    CHECK(count == 21);

    double wide = 0;
    CHECK_NAMES(MESSAGE_OF(ArgumentError, kernel(1, in(given), out(made), inout(wide))), "argument 2 'count'",
                "of int, but got one of double");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, kernel(1, in(given), out(made), count)), "argument 2 'count'", "inout(x)");
    CHECK(count == 21);
}

TEST_CASE("a loop ends on a flag that many work-items set") {
    const Kernel halve = kernel_from(R"(
        kernel void halve(global int* values, global int* changed) {
            if (values[get_global_id(0)] != 0) values[get_global_id(0)] /= 2, *changed = 1;
        })");
    const Buffer<int> values(shared_context(), counting(200));
    int rounds = 0;
    for (int changed = 1; changed != 0 && rounds < 100; ++rounds) {
        changed = 0;
        halve(values.size(), values, inout(changed));
    }
    CHECK(rounds == 9);
    CHECK(values.to_vector() == std::vector<int>(200, 0));
}
