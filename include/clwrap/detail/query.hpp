#pragma once

#include <cstddef>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "clwrap/detail/query_table.hpp"
#include "clwrap/result.hpp"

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

/// Reads the size of the answer in bytes.
Failure query_size(InfoSource source, cl_uint name, std::size_t& size);
/// Reads an answer of exactly `size` bytes.
Failure query_fixed(InfoSource source, cl_uint name, void* value, std::size_t size);
/// Reads text, without padding.
Failure query_text(InfoSource source, cl_uint name, std::string& text);

template <class T>
inline constexpr bool is_vector = false;
template <class T>
inline constexpr bool is_vector<std::vector<T>> = true;

/// `T` is a string, a vector, `bool` for a `cl_bool`, or any type of the answer's size.
template <class T>
CLWRAP_DETAIL_IMPL Failure try_query(InfoSource source, cl_uint name, T& answer) {
    if constexpr (std::is_same_v<T, bool>) {
        cl_bool given = CL_FALSE;
        Failure failed = query_fixed(source, name, &given, sizeof given);
        answer = given != CL_FALSE;
        return failed;
    } else if constexpr (std::is_same_v<T, std::string>) {
        return query_text(source, name, answer);
    } else if constexpr (is_vector<T>) {
        constexpr std::size_t each =
            sizeof(typename T::value_type);  // NOLINT(bugprone-sizeof-expression): may be a handle
        std::size_t size = 0;
        if (Failure failed = query_size(source, name, size)) return failed;
        answer = T(size / each);
        return size == 0 ? Failure() : query_fixed(source, name, answer.data(), answer.size() * each);
    } else {
        static_assert(std::is_trivially_copyable_v<T>, "info<T> needs a number, a struct, std::string or std::vector");
        return query_fixed(source, name, &answer, sizeof(T));  // NOLINT(bugprone-sizeof-expression): may be a handle
    }
}

/// try_query(), but it throws if the driver refuses.
template <class T>
CLWRAP_DETAIL_IMPL T query(InfoSource source, cl_uint name) {
    T answer{};
    throw_if(try_query(source, name, answer));
    return answer;
}

/// Runs `ask`, which fills a `T` or returns a failure, and wraps the outcome.
template <class T, class Ask>
Result<T> attempt_answer(const Ask& ask) {
    T answer{};
    const Failure failed = catch_errors([&]() -> Failure { return ask(answer); });
    return failed ? Internals::make<Result<T>>(failed) : Internals::make<Result<T>>(std::move(answer));
}

/// Gives the one error unless the table has a type for `what`, among an object's queries from `first` to `last`.
template <cl_uint what, cl_uint first, cl_uint last>
struct KnownAnswer {
    using Listed = queries::AnswerType<(what >= first && what <= last ? queries::find(what).answer : queries::unknown)>;
    static_assert(!std::is_void_v<Listed>,
                  "clwrap: this query is for another object, or its type is not known; name the type, as in "
                  "info<cl_uint>(query). A Kernel also has group_info(), and a Program log() and binaries()");
    using Type = std::conditional_t<std::is_void_v<Listed>, int, Listed>;
};
template <cl_uint what, cl_uint first, cl_uint last>
using AnswerTo = typename KnownAnswer<what, first, last>::Type;

}  // namespace detail
CLWRAP_NAMESPACE_END
