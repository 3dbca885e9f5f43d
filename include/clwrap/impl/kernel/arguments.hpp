#pragma once

#include <cstddef>
#include <cstring>
#include <initializer_list>
#include <type_traits>
#include <vector>

#include "clwrap/impl/memory/image.hpp"
#include "clwrap/impl/memory/sampler.hpp"
#include "clwrap/impl/memory/svm.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

/// What kind of thing an argument is. There is one constant for each C++ type, so its address identifies the type.
struct ArgumentType {
    enum class Kind { number, value, raw, null, buffer, foreign_buffer, local, image, sampler, svm, in, out, inout };

    Kind kind;
    Element element;
    const ArgumentType* as_buffer;  // Of a marked host range: the type of the buffer that stands in for it.

    constexpr bool is_host_range() const noexcept { return kind >= Kind::in; }
    constexpr bool borrows_host_memory() const noexcept { return kind >= Kind::svm; }
};

template <ArgumentType::Kind kind, class T = std::byte>
inline constexpr ArgumentType argument_type{kind, element_of<T>(), nullptr};
template <ArgumentType::Kind kind, class T>
inline constexpr ArgumentType host_range_type{kind, element_of<T>(), &argument_type<ArgumentType::Kind::buffer, T>};

/// An argument without its C++ type. It owns nothing.
struct Argument {
    const ArgumentType* type = nullptr;
    std::uint64_t key = 0;       // A number's bytes, an object's serial, or a count.
    const void* data = nullptr;  // A value's bytes, an object's state, or a host range.
};

template <class T>
struct LocalArgument {
    std::size_t count;
};

template <class T>
struct RawArgument {
    T value;
};

template <ArgumentType::Kind kind, class T, bool temporary>
struct HostArgument {
    span<T> range;
};

struct SvmPointers {
    const void* pointer;
    std::vector<const void*> reached;
};

template <class T>
struct SvmArgument {
    SvmPointers pointers;
};

template <class Range>
inline constexpr bool is_temporary = !std::is_lvalue_reference_v<Range> && !is_span<std::remove_cv_t<Range>>;

template <ArgumentType::Kind kind, class Range>
auto mark(Range&& range) {
    static_assert(is_range<Range>,
                  "clwrap: in(), out() and inout() take a contiguous host range, or span(pointer, count)");
    using T = ElementOf<Range>;
    static_assert(std::is_trivially_copyable_v<T> && !std::is_pointer_v<T>,
                  "clwrap: a host range must hold numbers, vectors or trivially copyable structs");
    static_assert(kind == ArgumentType::Kind::in || !std::is_const_v<T>,
                  "clwrap: out() and inout() need a range that is not const");
    return HostArgument<kind, T, is_temporary<Range>>{span<T>(range)};
}

/// Turns a `T` into an Argument. This one is for values; the others follow, and clhpp.hpp adds its own.
template <class T, class = void>
struct ArgumentOf {
    static_assert(!std::is_same_v<T, bool>, "clwrap: a kernel cannot take a bool; pass int(flag) to an int parameter");
    static_assert(!std::is_pointer_v<T> && !std::is_member_pointer_v<T>,
                  "clwrap: a kernel cannot use a host pointer; write in(span(pointer, count)), out(...) or inout(...), "
                  "or pass a Buffer. "
                  "For a cl_mem use Buffer<T>::retain, and for shared virtual memory svm(pointer)");
    static_assert(
        !is_range<T>,
        "clwrap: a kernel cannot use a host container as it is; write in(x), out(x) or inout(x), or pass a Buffer");
    static_assert(is_range<T> || std::is_trivially_copyable_v<T>,
                  "clwrap: a kernel argument that is passed by value must be trivially copyable");

    static constexpr bool is_number = (std::is_arithmetic_v<T> || std::is_enum_v<T>)&&sizeof(T) <= 8;
    static constexpr const ArgumentType *type = &argument_type < is_number ? ArgumentType::Kind::number
                                                                           : ArgumentType::Kind::value,
                                        std::conditional_t < std::is_same_v<T, std::byte>, unsigned char, T >>
        ;

    static Argument make(const T& value) noexcept {
        Argument argument{type, 0, is_number ? nullptr : &value};
        if constexpr (is_number) std::memcpy(&argument.key, &value, sizeof(T));
        return argument;
    }
};

template <class T>
struct ArgumentOf<volatile T> : ArgumentOf<T> {
    static_assert(ArgumentOf<T>::is_number, "clwrap: a volatile argument must be a number");
    static Argument make(T value) { return ArgumentOf<T>::make(value); }
};

template <>
struct ArgumentOf<long double> : ArgumentOf<double> {
    static Argument make(long double value) {
        const long double size = value < 0 ? -value : value;
        if (size > CL_DBL_MAX && size - size == 0)
            throw_argument_error(CL_INVALID_ARG_VALUE, {"a long double argument overflows every floating type of a kernel"});
        return ArgumentOf<double>::make(static_cast<double>(value));
    }
};

template <>
struct ArgumentOf<std::nullptr_t> {
    static constexpr const ArgumentType* type = &argument_type<ArgumentType::Kind::null>;
    static Argument make(std::nullptr_t) noexcept { return {type, 0, nullptr}; }
};

template <ArgumentType::Kind kind, class T = std::byte>
struct ObjectArgument {
    static constexpr const ArgumentType* type = &argument_type<kind, T>;
    template <class Object>
    static Argument make(const Object& object) noexcept {
        // An empty object is reported later, where the parameter's name is known.
        if (!object) return {type, 0, nullptr};
        const auto& state = Internals::state(object);
        return {type, state.serial, &state};
    }
};
template <class T>
struct ArgumentOf<Buffer<T>> : ObjectArgument<ArgumentType::Kind::buffer, T> {};
template <class Pixel>
struct ArgumentOf<Image<Pixel>> : ObjectArgument<ArgumentType::Kind::image> {};
template <>
struct ArgumentOf<Sampler> : ObjectArgument<ArgumentType::Kind::sampler> {};

template <class T>
struct ArgumentOf<LocalArgument<T>> {
    static constexpr const ArgumentType* type = &argument_type<ArgumentType::Kind::local, T>;
    static Argument make(const LocalArgument<T>& local) noexcept { return {type, local.count, nullptr}; }
};

template <class T>
struct ArgumentOf<RawArgument<T>> {
    static constexpr const ArgumentType* type = &argument_type<ArgumentType::Kind::raw, RawArgument<T>>;
    static Argument make(const RawArgument<T>& raw) noexcept { return {type, 0, &raw}; }
};

template <ArgumentType::Kind kind, class T, bool temporary>
struct ArgumentOf<HostArgument<kind, T, temporary>> {
    static constexpr const ArgumentType* type = &host_range_type<kind, std::remove_const_t<T>>;
    static Argument make(const HostArgument<kind, T, temporary>& host) noexcept {
        return {type, host.range.size(), host.range.data()};
    }
};

// The key of shared virtual memory says whether `data` is the pointer itself, or SvmPointers.
template <class T>
struct ArgumentOf<SvmArgument<T>> {
    static constexpr const ArgumentType* type =
        &argument_type<ArgumentType::Kind::svm,
                       std::conditional_t<std::is_void_v<T> || std::is_pointer_v<T>, std::byte, T>>;
    static Argument make(const SvmArgument<T>& svm) noexcept { return {type, 1, &svm.pointers}; }
};
template <class T>
struct ArgumentOf<std::vector<T, SvmAllocator<T>>> : ArgumentOf<SvmArgument<T>> {
    static Argument make(const std::vector<T, SvmAllocator<T>>& vector) noexcept {
        return {ArgumentOf::type, 0, vector.data()};
    }
};
template <class T>
struct ArgumentOf<SvmVector<T>> : ArgumentOf<std::vector<T, SvmAllocator<T>>> {};

inline const void* svm_pointer(const Argument& argument) noexcept {
    return argument.key == 0 ? argument.data : static_cast<const SvmPointers*>(argument.data)->pointer;
}

/// The other shared virtual memory that the kernel reaches through an SVM argument. Some may be null.
inline span<const void* const> svm_reached(const Argument& argument) noexcept {
    if (argument.key == 0) return {};
    const std::vector<const void*>& reached = static_cast<const SvmPointers*>(argument.data)->reached;
    return {reached.data(), reached.size()};
}

template <class T>
inline constexpr bool is_marked_temporary = false;
template <ArgumentType::Kind kind, class T>
inline constexpr bool is_marked_temporary<HostArgument<kind, T, true>> = true;

/// The arguments of one call. What is known of them at compile time spares a plain launch from looking.
struct Arguments {
    const Argument* first;
    std::size_t count;
    bool borrow_host_memory;
};

template <class... Values>
struct PackedArguments {
    explicit PackedArguments(const Values&... values) : list{ArgumentOf<Values>::make(values)...} {}
    operator Arguments() const noexcept {
        return {list, sizeof...(Values), (ArgumentOf<Values>::type->borrows_host_memory() || ...)};
    }
    Argument list[sizeof...(Values) == 0 ? 1 : sizeof...(Values)];
};

}  // namespace detail

/// The argument for a `local T*`: room for `count` elements in each work-group.
template <class T>
detail::LocalArgument<T> local(std::size_t count) noexcept {
    return {count};
}

/// Marks a host range that the kernel reads. It is unchanged, and free again when the launch returns.
template <class Range>
auto in(Range&& range) {
    return detail::mark<detail::ArgumentType::Kind::in>(std::forward<Range>(range));
}

/// Marks a host range that the kernel writes, all of it: an element that it skips has no defined value afterwards.
/// The launch returns when the range holds the results.
template <class Range>
auto out(Range&& range) {
    return detail::mark<detail::ArgumentType::Kind::out>(std::forward<Range>(range));
}

/// Marks a host range that the kernel reads and writes. The launch returns when the range holds the results.
template <class Range>
auto inout(Range&& range) {
    return detail::mark<detail::ArgumentType::Kind::inout>(std::forward<Range>(range));
}

/// Marks a pointer into memory from an SvmAllocator. `reached` names one address in each other allocation that the
/// kernel gets to by following pointers.
template <class T>
detail::SvmArgument<std::remove_const_t<T>> svm(T* pointer, std::vector<const void*> reached = {}) {
    return {{pointer, std::move(reached)}};
}

/// Hands the bytes of `value` to the driver, unchecked and unconverted: for a pipe, or a handle of an extension.
template <class T>
detail::RawArgument<T> raw(const T& value) noexcept {
    static_assert(std::is_trivially_copyable_v<T>, "clwrap: raw() takes a trivially copyable value");
    return {value};
}

CLWRAP_NAMESPACE_END
