#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <type_traits>
#include <vector>

#include "clwrap/detail/host_layout.hpp"
#include "clwrap/detail/host_memory.hpp"
#include "clwrap/detail/ref.hpp"
#include "clwrap/fwd.hpp"
#include "clwrap/queue.hpp"
#include "clwrap/values.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

/// The kinds from `svm` on use the host's memory, and those from `in` on are marked ranges; a new kind goes before
/// them.
enum class ArgumentKind : std::uint8_t {
    none,
    number,
    value,
    raw,
    null,
    buffer,
    foreign_buffer,
    local,
    image,
    sampler,
    svm,
    in,
    out,
    inout
};

/// The kind of an argument and the type of its elements. It is one number, so that a launch compares it in one step,
/// and so that it means the same in every shared library.
class ArgumentType {
public:
    constexpr ArgumentType() noexcept = default;
    constexpr ArgumentType(ArgumentKind kind, const Element& element) noexcept
        : bits_(static_cast<std::uint64_t>(kind) | static_cast<std::uint64_t>(element.scalar) << 8 |
                std::uint64_t{element.width} << 16 | std::uint64_t{element.composite} << 24 |
                std::uint64_t{element.size} << 32) {}

    constexpr ArgumentKind kind() const noexcept { return static_cast<ArgumentKind>(bits_ & 0xFF); }
    constexpr Element element() const noexcept {
        return {static_cast<Scalar>(bits_ >> 8 & 0xFF), static_cast<std::uint8_t>(bits_ >> 16), (bits_ >> 24 & 1) != 0,
                static_cast<std::uint32_t>(bits_ >> 32)};
    }
    /// The type of the same buffer in in(). It differs, so that a launch which repeats the last one notices the change.
    constexpr ArgumentType only_read() const noexcept {
        ArgumentType marked = *this;
        marked.bits_ |= std::uint64_t{1} << 25;
        return marked;
    }
    constexpr bool is_only_read() const noexcept { return *this == only_read(); }
    constexpr bool is_host_range() const noexcept { return kind() >= ArgumentKind::in; }
    constexpr bool uses_host_memory() const noexcept { return kind() >= ArgumentKind::svm; }
    constexpr bool operator==(ArgumentType other) const noexcept { return bits_ == other.bits_; }
    constexpr bool operator!=(ArgumentType other) const noexcept { return bits_ != other.bits_; }

private:
    std::uint64_t bits_ = 0;
};

/// An argument without its C++ type. It owns nothing.
struct Argument {
    ArgumentType type;
    // A value's bytes, an object's state (null if it is empty), a host range or shared memory.
    const void* data = nullptr;
    std::uint64_t number = 0;                           // The bytes of a number, at its start.
    std::size_t count = 0;                              // The elements of a host range or of local memory.
    const std::vector<const void*>* reached = nullptr;  // See svm().
    SampleMaker sample = nullptr;                       // Of the value or the elements, if they are structs.
};

/// The arguments of one call.
struct Arguments : span<const Argument> {
    using span::span;
};

template <ArgumentKind kind, class T = std::byte>
constexpr Argument argument_at(const void* data, std::size_t count = 0) noexcept {
    constexpr ArgumentType type(kind, element_of<T>());
    return {type, data, 0, count, nullptr, sample_maker<T>()};
}

// What the marking functions return.

template <class T>
struct LocalArgument {
    std::size_t count;
};

template <class T>
struct RawArgument {
    T value;
};

template <ArgumentKind kind, class T, bool temporary>
struct HostArgument {
    span<T> range;
};

/// A Buffer or an Image in in().
template <class Object>
struct ReadMemory {
    Object object;
};

template <class T>
struct SvmArgument {
    const void* pointer;
    std::vector<const void*> reached;
};

template <class T>
inline constexpr bool is_marked_temporary = false;
template <ArgumentKind kind, class T>
inline constexpr bool is_marked_temporary<HostArgument<kind, T, true>> = true;

template <class T>
ReadMemory<Buffer<T>> mark_memory(const Buffer<T>& buffer) noexcept {
    return {buffer};
}
template <class Pixel>
ReadMemory<Image<Pixel>> mark_memory(const Image<Pixel>& image) noexcept {
    return {image};
}

template <class T>
inline constexpr bool is_device_memory =
    std::is_base_of_v<Shared<MemoryView>, T> || std::is_base_of_v<Shared<ImageState>, T>;

/// in(), out() or inout() of a range or of one value. After a static_assert it gives something that causes no further
/// error.
template <ArgumentKind kind, class Host>
auto mark(Host&& host) {
    if constexpr (kind == ArgumentKind::in && is_device_memory<std::decay_t<Host>>) {
        return mark_memory(host);
    } else if constexpr (is_range<Host>) {
        using T = ElementOf<Host>;
        static_assert(kind == ArgumentKind::in || !std::is_const_v<T>,
                      "clwrap: out() and inout() need a range that is not const");
        if constexpr (check_element<T>()) {
            return HostArgument<kind, T, is_temporary<Host>>{span<T>(host)};
        } else {
            return 0;
        }
    } else if constexpr (std::is_pointer_v<std::decay_t<Host>> ||
                         (is_iterable<Host> && !is_copyable<std::decay_t<Host>>) ||
                         is_device_memory<std::decay_t<Host>>) {
        static_assert(is_range<Host>, "clwrap: in(), out() and inout() take a contiguous host range, one value, or "
                                      "span(pointer, count); a Buffer or an Image is passed as it is, or in in()");
        return 0;
    } else {
        using T = std::remove_reference_t<Host>;
        static_assert(kind == ArgumentKind::in || (std::is_lvalue_reference_v<Host> && !std::is_const_v<T>),
                      "clwrap: out() and inout() need a variable that is not const");
        if constexpr (check_element<T>()) {
            return HostArgument<kind, T, !std::is_lvalue_reference_v<Host>>{{std::addressof(host), 1}};
        } else {
            return 0;
        }
    }
}

/// Turns a `T` into an Argument. This one is for values; the other kinds follow, and clhpp.hpp adds its own.
template <class T, class = void>
struct ArgumentOf {
    static constexpr bool is_pointer = std::is_pointer_v<T> || std::is_member_pointer_v<T>;
    static constexpr bool is_container = is_range<T> && !is_std_array<T> && !is_fixed_eigen_matrix<T> &&
                                         (std::is_trivially_copyable_v<T> || !is_copyable<T>);
    static constexpr bool is_number = (std::is_arithmetic_v<T> || std::is_enum_v<T> || is_float16<T>)&&sizeof(T) <= 8;

    static Argument make(const T& value) noexcept {
        // Outside a function, Clang would follow each of these with a second error.
        static_assert(!std::is_same_v<T, bool>,
                      "clwrap: a kernel cannot take a bool; pass int(flag) to an int parameter");
        static_assert(
            !is_pointer,
            "clwrap: a kernel cannot use a host pointer; write in(span(pointer, count)), out(...) or inout(...), "
            "or pass a Buffer. For a cl_mem use Buffer<T>::retain, and for shared virtual memory svm(pointer)");
        static_assert(
            !is_container,
            "clwrap: a kernel cannot use a host container as it is; write in(x), out(x) or inout(x), or pass a Buffer");
        if constexpr (is_number) {
            Argument argument =
                argument_at<ArgumentKind::number, std::conditional_t<std::is_same_v<T, std::byte>, unsigned char, T>>(
                    nullptr);
            std::memcpy(&argument.number, &value, sizeof(T));
            return argument;
        } else if constexpr (is_pointer || is_container) {  // NOLINT(bugprone-branch-clone): it has had its one error
            return {};
        } else if constexpr (check_element<T>()) {
            return argument_at<ArgumentKind::value, T>(std::addressof(value));
        } else {
            return {};
        }
    }
};

template <class T>
struct ArgumentOf<volatile T> : ArgumentOf<T> {
    static Argument make(T value) {
        static_assert(ArgumentOf<T>::is_number, "clwrap: a volatile argument must be a number");
        return ArgumentOf<T>::make(value);
    }
};

template <>
struct ArgumentOf<long double> : ArgumentOf<double> {
    static Argument make(long double value) {
        const long double size = value < 0 ? -value : value;
        if (size > CL_DBL_MAX && size - size == 0)
            throw_argument_error(CL_INVALID_ARG_VALUE,
                                 {"a long double argument overflows every floating type of a kernel"});
        return ArgumentOf<double>::make(static_cast<double>(value));
    }
};

template <class T>
struct ArgumentOf<T, std::enable_if_t<std::is_same_v<T, Order> || belongs_in_order<T>>> {
    static Argument make(const T& /*order*/) noexcept {
        static_assert(
            never<T>,
            "clwrap: a launch takes its queue and events with its size; write Launch(n).on(queue).after(event)");
        return {};
    }
};

template <>
struct ArgumentOf<std::nullptr_t> {
    static Argument make(std::nullptr_t) noexcept { return argument_at<ArgumentKind::null>(nullptr); }
};

// An empty object is reported later, where the parameter's name is known.
template <ArgumentKind kind, class T = std::byte>
struct ObjectArgument {
    template <class State>
    static Argument make(const Shared<State>& object) noexcept {
        return argument_at<kind, T>(Internals::state_if_any(object));
    }
};
template <class T>
struct ArgumentOf<Buffer<T>> : ObjectArgument<ArgumentKind::buffer, T> {};
template <class Object>
struct ArgumentOf<ReadMemory<Object>> {
    static Argument make(const ReadMemory<Object>& marked) noexcept {
        Argument argument = ArgumentOf<Object>::make(marked.object);
        argument.type = argument.type.only_read();
        return argument;
    }
};
template <class Pixel>
struct ArgumentOf<Image<Pixel>> : ObjectArgument<ArgumentKind::image> {};
template <>
struct ArgumentOf<Sampler> : ObjectArgument<ArgumentKind::sampler> {};

template <class T>
struct ArgumentOf<LocalArgument<T>> {
    static Argument make(const LocalArgument<T>& local) noexcept {
        return argument_at<ArgumentKind::local, T>(nullptr, local.count);
    }
};

template <class T>
struct ArgumentOf<RawArgument<T>> {
    static Argument make(const RawArgument<T>& raw) noexcept {
        // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a handle
        return {{ArgumentKind::raw, structure_of_size(sizeof(T))}, &raw};
    }
};

template <ArgumentKind kind, class T, bool temporary>
struct ArgumentOf<HostArgument<kind, T, temporary>> {
    static Argument make(const HostArgument<kind, T, temporary>& host) noexcept {
        return argument_at<kind, std::remove_const_t<T>>(host.range.data(), host.range.size());
    }
};

template <class T>
using SvmElement = std::conditional_t<std::is_void_v<T> || std::is_pointer_v<T>, std::byte, T>;

template <class T>
struct ArgumentOf<SvmArgument<T>> {
    static Argument make(const SvmArgument<T>& svm) noexcept {
        Argument argument = argument_at<ArgumentKind::svm, SvmElement<T>>(svm.pointer);
        argument.reached = &svm.reached;
        return argument;
    }
};

template <class T>
struct ArgumentOf<std::vector<T, SvmAllocator<T>>> {
    static Argument make(const std::vector<T, SvmAllocator<T>>& vector) noexcept {
        return argument_at<ArgumentKind::svm, SvmElement<T>>(vector.data());
    }
};
template <class T>
struct ArgumentOf<SvmVector<T>> : ArgumentOf<std::vector<T, SvmAllocator<T>>> {};

template <class... Values>
struct PackedArguments {
    explicit PackedArguments(const Values&... values) : list{ArgumentOf<Values>::make(values)...} {}
    operator Arguments() const noexcept { return {list, sizeof...(Values)}; }

    Argument list[sizeof...(Values) == 0 ? 1 : sizeof...(Values)];
};

template <class T>
inline constexpr bool can_be_lent = is_device_memory<T>;
template <class Object>
inline constexpr bool can_be_lent<ReadMemory<Object>> = true;

template <class Memory>
using HandleFor = cl_mem;

/// The arguments of Queue::run_native().
template <class... Memory>
struct LentMemory : PackedArguments<Memory...> {
    using PackedArguments<Memory...>::PackedArguments;

    /// Returns the status that the function has, or CL_SUCCESS if it returns none.
    template <class Function, std::size_t... index>
    static cl_int call(Function& function, cl_command_queue queue, [[maybe_unused]] const cl_mem* handles,
                       std::index_sequence<index...> /*indices*/) {
        constexpr bool takes_handles = std::is_invocable_v<Function&, cl_command_queue, HandleFor<Memory>...>;
        static_assert(
            (can_be_lent<Memory> && ...),
            "clwrap: run_native() takes a Buffer, an Image, or either in in(); let the function capture all else");
        static_assert(takes_handles || !(can_be_lent<Memory> && ...),
                      "clwrap: the function of run_native() takes a cl_command_queue, and then a cl_mem for each "
                      "Buffer or Image");
        cl_int status = CL_SUCCESS;
        if constexpr (takes_handles) {
            using Returned = std::invoke_result_t<Function&, cl_command_queue, HandleFor<Memory>...>;
            const auto run = [&] { return function(cl_command_queue{queue}, cl_mem{handles[index]}...); };
            if constexpr (std::is_enum_v<Returned> || std::is_same_v<Returned, cl_int>) {
                status = static_cast<cl_int>(run());
            } else {
                static_cast<void>(run());
            }
        }
        return status;
    }
};

}  // namespace detail
CLWRAP_NAMESPACE_END
