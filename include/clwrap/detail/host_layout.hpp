#pragma once

#include <cstddef>
#include <cstring>
#include <new>
#include <string>
#include <type_traits>
#include <utility>

#include "clwrap/detail/element.hpp"

// The initialisers below leave out braces and members on purpose.
#if defined(__GNUC__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-braces"
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#pragma GCC diagnostic ignored "-Wconversion"
#endif

CLWRAP_NAMESPACE_BEGIN
namespace detail {

// Finds the numbers in a host's aggregate, for the checker. Initialising it with a flat list reaches every number of
// its nested structs, arrays and vectors in order. Each gets a byte value of its own, which then shows where it lies.

constexpr std::size_t most_host_numbers = 128;

/// An aggregate whose number `i` has every byte set to `i + 2`, or is `true`.
struct HostSample {
    std::string bytes;                  // Empty if the layout cannot be found out.
    Scalar scalars[most_host_numbers];  // Scalar::untyped for a bool.
    std::size_t count = 0;
};

/// Converts to the number that it initialises, and notes the type of that.
struct SampleNumber {
    HostSample* sample;
    std::size_t index;

    template <class T, std::enable_if_t<(std::is_arithmetic_v<T> || std::is_enum_v<T>)&&sizeof(T) <= 8, int> = 0>
    operator T() const noexcept {
        sample->scalars[index] = std::is_same_v<T, bool> ? Scalar::untyped : element_of<T>().scalar;
        T number;
        std::memset(&number, std::is_same_v<T, bool> ? 1 : static_cast<int>(index) + 2, sizeof number);
        return number;
    }
};

template <class T, std::size_t... index>
auto takes_numbers(std::index_sequence<index...>, int)
    -> decltype(T{SampleNumber{nullptr, index}...}, std::true_type());
template <class T, class Indices>
std::false_type takes_numbers(Indices, long);

template <class T, std::size_t... index>
auto has_more_members(std::index_sequence<index...>, int)
    -> decltype(T{SampleNumber{nullptr, index}..., {}}, std::true_type());
template <class T, class Indices>
std::false_type has_more_members(Indices, long);

/// The longest list of numbers that initialises a `T`, by bisection.
template <class T, std::size_t least, std::size_t most>
constexpr std::size_t count_numbers() noexcept {
    constexpr std::size_t middle = (least + most + 1) / 2;
    if constexpr (least == most) {
        return least;
    } else if constexpr (decltype(takes_numbers<T>(std::make_index_sequence<middle>(), 0))::value) {
        return count_numbers<T, middle, most>();
    } else {
        return count_numbers<T, least, middle - 1>();
    }
}

template <class T, std::size_t... index>
void fill_sample(HostSample& sample, std::index_sequence<index...> indices) {
    if constexpr (sizeof...(index) != 0 && !decltype(has_more_members<T>(indices, 0))::value) {
        // Volatile accesses keep the compiler from dropping the zeros, which the padding is to keep.
        alignas(T) unsigned char storage[sizeof(T)];
        volatile unsigned char* const bytes = storage;
        for (std::size_t i = 0; i < sizeof(T); ++i) bytes[i] = 0;
        ::new (static_cast<void*>(storage)) T{SampleNumber{&sample, index}...};
        for (std::size_t i = 0; i < sizeof(T); ++i) sample.bytes += static_cast<char>(bytes[i]);
        sample.count = sizeof...(index);
    }
}

template <class T>
void sample_of(HostSample& sample) {
    fill_sample<T>(sample, std::make_index_sequence<
                               count_numbers<T, 0, sizeof(T) < most_host_numbers ? sizeof(T) : most_host_numbers>()>());
}

using SampleMaker = void (*)(HostSample&);

/// Null for all but aggregate structs.
template <class T>
constexpr SampleMaker sample_maker() noexcept {
    if constexpr (std::is_aggregate_v<T> && std::is_class_v<T> && std::is_trivially_copyable_v<T> &&
                  sizeof(T) <= 8 * most_host_numbers && element_of<T>().scalar == Scalar::structure) {
        return sample_of<T>;
    } else {
        return nullptr;
    }
}

}  // namespace detail
CLWRAP_NAMESPACE_END

#if defined(__GNUC__)
#pragma GCC diagnostic pop
#endif
