#include <complex>

#include "support/support.hpp"

TEST_CASE("complex numbers count as vectors of two") {
    const Program program(shared_context(), R"(
        kernel void swap_parts(global float2* z) { z[get_global_id(0)] = z[get_global_id(0)].yx; }
        kernel void negate(global float* parts) { parts[get_global_id(0)] *= -1; })");
    const Kernel swap_parts = program.kernel("swap_parts"), negate = program.kernel("negate");
    std::vector<std::complex<float>> floats{{1, 2}, {3, 4}};
    swap_parts(2, inout(floats));
    negate(4, inout(floats));
    CHECK(floats == std::vector<std::complex<float>>{{-2, -1}, {-4, -3}});

    std::vector<std::complex<double>> doubles(2);
    CHECK_NAMES(MESSAGE_OF(ArgumentError, swap_parts(2, inout(doubles))), "'z'", "float2", "double");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, swap_parts(2, Buffer(shared_context(), doubles))), "'z'", "float2", "double");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, negate(4, inout(doubles))), "'parts'", "float", "double");
}

TEST_CASE("a pointer to an array keeps the sign of its elements", "[compiler]") {
    const Kernel kernel = kernel_from(R"(
        typedef unsigned short Triple[3];
        kernel void rows(global unsigned int (*a)[4], global unsigned char (*b)[2], global const unsigned long (*c)[2],
                         global Triple* d, global int (*e)[4]) {})");
    std::string resolved;
    for (const Parameter& parameter : kernel.signature().parameters) resolved += parameter.resolved + " ";
    CHECK(resolved == "uint uchar ulong ushort int ");
}

TEST_CASE("a struct of more than 64 KiB has its whole size", "[compiler]") {
    struct Table {
        float values[20000];
    };
    struct Remainder {
        char bytes[sizeof(Table) % 65536];
    };
    const Kernel kernel = kernel_from(R"(
        typedef struct { float values[20000]; } Table;
        typedef struct { char bytes[65535]; } Edge;
        typedef struct { int values[5000000]; } Huge;
        kernel void look(global const Table* table, global const Edge* edge, global const Huge* huge) {})");
    const std::vector<Parameter> parameters = kernel.signature().parameters;
    CHECK(parameters.at(0).size == sizeof(Table));
    CHECK(parameters.at(1).size == 65535);
    CHECK(parameters.at(2).size == 20000000);
    CHECK_NOTHROW(kernel(0, Buffer<Table>(shared_context(), 1), nullptr, nullptr));
    CHECK_NAMES(MESSAGE_OF(ArgumentError, kernel(0, Buffer<Remainder>(shared_context(), 1), nullptr, nullptr)),
                "'table'", "80000");
}
