// A refusal says what to write instead, and what it says then works.
#include "support/manual.hpp"

TEST_CASE("An unsigned hash for an int") {
    const Kernel seed = kernel_from("kernel void seed(int hash, global int* o) { *o = hash; }");
    const unsigned hash = 0x9E3779B9;
    int result = 0;
    check_against_manual(MESSAGE_OF(ArgumentError, seed(1, hash, out(result))));
    seed(1, static_cast<cl_int>(hash), out(result));
    CHECK(static_cast<unsigned>(result) == hash);
    CHECK_NAMES(MESSAGE_OF(ArgumentError, seed(1, 1.5, out(result))), "to drop the fraction", "static_cast<cl_int>");
}

TEST_CASE("Floats for a byte pointer") {
    const Kernel first = kernel_from("kernel void first(global const uchar* bytes, global int* o) { *o = bytes[2]; }");
    const std::vector<float> floats{1};
    const Buffer buffer(shared_context(), floats);
    int from_range = 0, from_buffer = 0;
    check_against_manual(MESSAGE_OF(ArgumentError, first(1, in(floats), out(from_range))));
    CHECK_NAMES(MESSAGE_OF(ArgumentError, first(1, buffer, out(from_buffer))), "write buffer.as_bytes()");
    first(1, in(as_bytes(floats)), out(from_range));
    first(1, buffer.as_bytes(), out(from_buffer));
    CHECK(from_range == std::to_integer<int>(as_bytes(floats)[2]));
    CHECK(from_buffer == from_range);
}

TEST_CASE("An argument left out in the middle") {
    const Kernel blur =
        kernel_from("kernel void blur(global float* a, int width, int height, global float* b, float radius) {}");
    const Buffer<float> buffer(shared_context(), 1, 0);
    check_against_manual(MESSAGE_OF(ArgumentError, blur(1, buffer, 640, buffer, 1.5f)));
    CHECK_NAMES(MESSAGE_OF(ArgumentError, blur(1, buffer, 640, 480, 1, buffer, 1.5f)), "takes 5 arguments, but got 6",
                "the first that does not suit is argument 3 'b'");
}

TEST_CASE("with one argument of thirty missing, the first that does not suit is named") {
    std::string parameters;
    for (int i = 0; i < 30; ++i)
        parameters += (i == 0 ? "" : ", ") + (i % 3 == 0 ? "global float* p"s : "int p"s) + std::to_string(i);
    const Kernel kernel = kernel_from("kernel void many(" + parameters + ") {}");
    const Buffer<float> b(shared_context(), 1, 0);
    const std::string message = MESSAGE_OF(ArgumentError, kernel(1, b, 1, 2, b, 4, 5, b, 7, 8, b, 10, 11, b, 13, 14, b,
                                                                 17, b, 19, 20, b, 22, 23, b, 25, 26, b, 28, 29));
    CHECK_NAMES(message, "takes 30 arguments, but got 29", "the first that does not suit is argument 17 'p17'",
                "but got a buffer of float");
    CHECK_FALSE(holds(message, "missing:"));
}
