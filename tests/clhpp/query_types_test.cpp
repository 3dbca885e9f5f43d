// The table of queries against CLHPP's, which Khronos keeps: numbers, names and types.
#include <clwrap/clhpp.hpp>

#include "support/support.hpp"

namespace query_types {

/// A type of CLHPP's answers, with native handles in the place of its classes.
template <class T, class = void>
struct Native {
    using Type = T;
};
template <class T>
struct Native<T, std::void_t<typename T::cl_type>> {
    using Type = typename T::cl_type;
};
template <class T>
struct Native<std::vector<T>> {
    using Type = std::vector<typename Native<T>::Type>;
};

struct Tally {
    std::vector<cl_uint> compared;

    template <cl_uint number, class Theirs>
    void compare(const std::string& kind, const std::string& name) {
        // No info() asks these, and two names share one number.
        for (const char* other : {"program_build", "kernel_arg", "kernel_exec", "kernel_sub_group", "pipe"}) {
            if (holds(kind, other)) return;
        }
        if (name == "CL_DEVICE_QUEUE_ON_HOST_PROPERTIES") return;
        constexpr clwrap::detail::queries::Query row = clwrap::detail::queries::find(number);
        using Ours = clwrap::detail::queries::AnswerType<row.answer>;
        INFO(name);
        REQUIRE(row.name != nullptr);
        CHECK("CL_"s + row.name == name);
        // Program::binaries() gives these.
        using Expected = std::conditional_t<number == CL_PROGRAM_BINARIES, void, typename Native<Theirs>::Type>;
        CHECK(std::is_same_v<Ours, Expected>);
        compared.push_back(number);
    }
};

}  // namespace query_types

// CLHPP's lists name its types as it does, from within its namespace.
namespace cl::detail {
inline void compare_query_types(query_types::Tally& tally) {
#define COMPARE(kind, name, ...) tally.compare<name, param_traits<kind, name>::param_type>(#kind, #name);
    // clang-format off
    CL_HPP_PARAM_NAME_INFO_1_0_(COMPARE)
    CL_HPP_PARAM_NAME_INFO_1_1_(COMPARE)
    CL_HPP_PARAM_NAME_INFO_1_2_(COMPARE)
    CL_HPP_PARAM_NAME_INFO_2_0_(COMPARE)
    CL_HPP_PARAM_NAME_INFO_2_1_(COMPARE)
    CL_HPP_PARAM_NAME_INFO_2_2_(COMPARE)
    CL_HPP_PARAM_NAME_INFO_3_0_(COMPARE)
    // clang-format on
#undef COMPARE
}
}  // namespace cl::detail

TEST_CASE("each query has the name and the type that CLHPP gives it") {
    query_types::Tally tally;
    cl::detail::compare_query_types(tally);
    // Deprecated in 2.0, so CLHPP has these only on request.
    tally.compare<CL_DEVICE_QUEUE_PROPERTIES, cl_command_queue_properties>("device", "CL_DEVICE_QUEUE_PROPERTIES");
    tally.compare<CL_DEVICE_HOST_UNIFIED_MEMORY, cl_bool>("device", "CL_DEVICE_HOST_UNIFIED_MEMORY");
    tally.compare<CL_IMAGE_BUFFER, cl_mem>("image", "CL_IMAGE_BUFFER");
    for (const auto& row : clwrap::detail::queries::table) {
        INFO(row.name);
        CHECK(std::count(tally.compared.begin(), tally.compared.end(), row.number) == 1);
    }
}
