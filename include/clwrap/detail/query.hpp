#pragma once

#include <cstddef>
#include <string>
#include <type_traits>
#include <vector>

#include "clwrap/detail/config.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

/// One of the clGet...Info functions, bound to its object.
class InfoSource {
public:
    InfoSource(cl_platform_id object) noexcept : kind_(Kind::platform), object_(object) {}
    InfoSource(cl_device_id object) noexcept : kind_(Kind::device), object_(object) {}
    InfoSource(cl_context object) noexcept : kind_(Kind::context), object_(object) {}
    InfoSource(cl_command_queue object) noexcept : kind_(Kind::queue), object_(object) {}
    InfoSource(cl_event object) noexcept : kind_(Kind::event), object_(object) {}
    InfoSource(cl_mem object) noexcept : kind_(Kind::memory), object_(object) {}
    InfoSource(cl_sampler object) noexcept : kind_(Kind::sampler), object_(object) {}
    InfoSource(cl_program object) noexcept : kind_(Kind::program), object_(object) {}
    InfoSource(cl_kernel object) noexcept : kind_(Kind::kernel), object_(object) {}
    InfoSource(cl_program object, cl_device_id device) noexcept
        : kind_(Kind::build), object_(object), device_(device) {}
    InfoSource(cl_kernel object, cl_device_id device) noexcept : kind_(Kind::group), object_(object), device_(device) {}
    InfoSource(cl_kernel object, cl_uint index) noexcept : kind_(Kind::parameter), index_(index), object_(object) {}

    /// The driver's call, with its own parameters.
    cl_int get(cl_uint name, std::size_t size, void* value, std::size_t* needed) const;

private:
    enum class Kind {
        platform,
        device,
        context,
        queue,
        event,
        memory,
        sampler,
        program,
        build,
        kernel,
        group,
        parameter
    };

    template <class Native>
    Native as() const noexcept {
        return static_cast<Native>(object_);
    }

    Kind kind_;
    cl_uint index_ = 0;
    void* object_;
    cl_device_id device_ = nullptr;
};

// These throw if the driver refuses.

/// The size of the answer in bytes.
std::size_t query_size(InfoSource source, cl_uint name);
/// Reads an answer of exactly `size` bytes.
void query_fixed(InfoSource source, cl_uint name, void* value, std::size_t size);
/// Reads text, without padding.
std::string query_text(InfoSource source, cl_uint name);

template <class T>
inline constexpr bool is_vector = false;
template <class T>
inline constexpr bool is_vector<std::vector<T>> = true;

/// `T` is a string, a vector, `bool` for a `cl_bool`, or any type of the answer's size.
template <class T>
T query(InfoSource source, cl_uint name) {
    if constexpr (std::is_same_v<T, bool>) {
        return query<cl_bool>(source, name) != CL_FALSE;
    } else if constexpr (std::is_same_v<T, std::string>) {
        return query_text(source, name);
    } else if constexpr (is_vector<T>) {
        constexpr std::size_t each =
            sizeof(typename T::value_type);  // NOLINT(bugprone-sizeof-expression): may be a handle
        const std::size_t size = query_size(source, name);
        T answer(size / each);
        if (size != 0) query_fixed(source, name, answer.data(), answer.size() * each);
        return answer;
    } else {
        static_assert(std::is_trivially_copyable_v<T>, "info<T> needs a number, a struct, std::string or std::vector");
        T answer{};
        query_fixed(source, name, &answer, sizeof(T));  // NOLINT(bugprone-sizeof-expression): T may be a handle
        return answer;
    }
}

}  // namespace detail
CLWRAP_NAMESPACE_END
