#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <new>
#include <type_traits>
#include <utility>

#include "clwrap/detail/config.hpp"
#include "clwrap/impl/base/assertion.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

/// Destroys `count` elements, the last first. Unless `to` is null, it first moves them to that raw memory.
template <class T>
CLWRAP_DETAIL_COMMAND void relocate_elements(void* to, void* from, std::size_t count) noexcept {
    static_assert(noexcept(T(static_cast<T&&>(*static_cast<T*>(from)))), "a failed move would lose elements");
    while (count-- != 0) {
        T* const source = static_cast<T*>(from) + count;
        if (to != nullptr) ::new (static_cast<void*>(static_cast<T*>(to) + count)) T(static_cast<T&&>(*source));
        source->~T();
    }
}

using Relocate = void (*)(void*, void*, std::size_t) noexcept;

/// Null where a copy of the bytes moves an element, and nothing is left to destroy.
template <class T, bool = std::is_trivially_copyable_v<T>>
inline constexpr Relocate relocation = nullptr;
template <class T>
inline constexpr Relocate relocation<T, false> = relocate_elements<T>;

/// The part of a List that does not depend on the type of its elements, and so is compiled only once.
class ListMemory {
public:
    ListMemory(const ListMemory&) = delete;
    ListMemory& operator=(const ListMemory&) = delete;

    CLWRAP_DETAIL_INLINE std::size_t size() const noexcept { return size_; }
    CLWRAP_DETAIL_INLINE std::size_t capacity() const noexcept { return capacity_; }
    CLWRAP_DETAIL_INLINE bool empty() const noexcept { return size_ == 0; }

protected:
    CLWRAP_DETAIL_INLINE ListMemory() noexcept = default;
    ~ListMemory() = default;

    /// Moves elements to raw memory, which may be one place before or after them, and leaves raw memory behind.
    CLWRAP_DETAIL_NOINLINE static void move_elements(void* to, void* from, std::size_t count, std::size_t element,
                                                     Relocate relocate) noexcept {
        if (count == 0) return;
        if (relocate == nullptr) {
            std::memmove(to, from, count * element);
        } else if (static_cast<char*>(to) + element != from) {
            relocate(to, from, count);
        } else {
            for (char* gap = static_cast<char*>(to); count-- != 0; gap += element) relocate(gap, gap + element, 1);
        }
    }

    CLWRAP_DETAIL_NOINLINE void keep_elements(std::size_t count, std::size_t element, Relocate relocate) noexcept {
        if (count >= size_) return;
        const std::size_t dropped = size_ - count;
        size_ = count;
        if (relocate != nullptr) relocate(nullptr, static_cast<char*>(first_) + element * count, dropped);
    }
    CLWRAP_DETAIL_NOINLINE void free_elements(Relocate relocate) noexcept {
        if (first_ == nullptr) return;
        if (relocate != nullptr) relocate(nullptr, first_, size_);
        ::operator delete(first_);
    }
    CLWRAP_DETAIL_NOINLINE void reserve_elements(std::size_t count, std::size_t element, Relocate relocate) {
        if (count <= capacity_) return;
        // A request that overflows becomes one that cannot be met.
        void* const larger = ::operator new(count > PTRDIFF_MAX / element ? PTRDIFF_MAX : count * element);
        move_elements(larger, first_, size_, element, relocate);
        ::operator delete(first_);
        first_ = larger;
        capacity_ = count;
    }
    /// Fills an empty list with elements that a copy of the bytes copies.
    CLWRAP_DETAIL_NOINLINE void copy_elements(const void* first, std::size_t count, std::size_t element) {
        reserve_elements(count, element, nullptr);
        if (count != 0) std::memcpy(first_, first, count * element);
        size_ = count;
    }
    /// Raw memory for one more element, which counts from now on.
    CLWRAP_DETAIL_NOINLINE void* add_element(std::size_t element, Relocate relocate) {
        if (size_ == capacity_) reserve_elements(2 * size_ + 2, element, relocate);
        return static_cast<char*>(first_) + element * size_++;
    }
    CLWRAP_DETAIL_NOINLINE void swap_memory(ListMemory& other) noexcept {
        std::swap(first_, other.first_);
        std::swap(size_, other.size_);
        std::swap(capacity_, other.capacity_);
    }

    void* first_ = nullptr;
    std::size_t size_ = 0, capacity_ = 0;
};

// NOLINTBEGIN(bugprone-sizeof-expression): T may be a handle

/// The implementation's growable array, with the members of `std::vector` that it needs, and a few searches.
///
/// Every file of a header-only program compiles the implementation, which has over a hundred element types. For each,
/// `std::vector` would bring about seventy functions, which together are more work for the compiler than all the rest.
template <class T>
class List : public ListMemory {
public:
    CLWRAP_DETAIL_INLINE List() noexcept = default;
    CLWRAP_DETAIL_COMMAND explicit List(std::size_t count) : List() { resize(count); }
    CLWRAP_DETAIL_COMMAND List(std::size_t count, const T& value) : List() { resize(count, value); }
    CLWRAP_DETAIL_COMMAND List(const T* first, const T* last) : List() {
        if constexpr (std::is_trivially_copyable_v<T>) {
            copy_elements(first, static_cast<std::size_t>(last - first), sizeof(T));
        } else {
            append(first, last);
        }
    }
    CLWRAP_DETAIL_INLINE List(std::initializer_list<T> values) : List(values.begin(), values.end()) {}
    CLWRAP_DETAIL_INLINE List(const List& other) : List(other.begin(), other.end()) {}
    CLWRAP_DETAIL_INLINE List(List&& other) noexcept : ListMemory() { swap_memory(other); }
    CLWRAP_DETAIL_INLINE List& operator=(List other) noexcept {
        swap_memory(other);
        return *this;
    }
    CLWRAP_DETAIL_INLINE ~List() { free_elements(relocation<T>); }

    CLWRAP_DETAIL_INLINE T* data() noexcept { return static_cast<T*>(first_); }
    CLWRAP_DETAIL_INLINE const T* data() const noexcept { return static_cast<T*>(first_); }
    CLWRAP_DETAIL_INLINE T* begin() noexcept { return static_cast<T*>(first_); }
    CLWRAP_DETAIL_INLINE const T* begin() const noexcept { return static_cast<T*>(first_); }
    CLWRAP_DETAIL_INLINE T* end() noexcept { return static_cast<T*>(first_) + size_; }
    CLWRAP_DETAIL_INLINE const T* end() const noexcept { return static_cast<T*>(first_) + size_; }
    CLWRAP_DETAIL_INLINE T& operator[](std::size_t index) noexcept { return *at(index); }
    CLWRAP_DETAIL_INLINE const T& operator[](std::size_t index) const noexcept { return *at(index); }
    CLWRAP_DETAIL_INLINE T& front() noexcept { return *at(0); }
    CLWRAP_DETAIL_INLINE const T& front() const noexcept { return *at(0); }
    CLWRAP_DETAIL_INLINE T& back() noexcept { return *at(size_ - 1); }
    CLWRAP_DETAIL_INLINE const T& back() const noexcept { return *at(size_ - 1); }

    /// The first element that `wanted` accepts; null if there is none.
    template <class Predicate>
    CLWRAP_DETAIL_COMMAND const T* find_if(const Predicate& wanted) const {
        for (const T& element : *this) {
            if (wanted(element)) return &element;
        }
        return nullptr;
    }
    /// The first element that `is_before` rejects, or the end. All that it accepts must come first.
    template <class Predicate>
    CLWRAP_DETAIL_COMMAND const T* partition_point(const Predicate& is_before) const {
        const T* first = begin();
        for (std::size_t count = size_; count != 0;) {
            const std::size_t half = count / 2;
            const bool goes_on = is_before(first[half]);
            if (goes_on) first += half + 1;
            count = goes_on ? count - half - 1 : half;
        }
        return first;
    }
    CLWRAP_DETAIL_COMMAND bool contains(const T& value) const {
        for (const T& element : *this) {
            if (element == value) return true;
        }
        return false;
    }

    /// `value` is taken by value, so it may be a copy of an element.
    CLWRAP_DETAIL_INLINE T& push_back(T value) {
        return *::new (add_element(sizeof(T), relocation<T>)) T(static_cast<T&&>(value));
    }
    CLWRAP_DETAIL_INLINE T& emplace_back() { return push_back(T()); }
    /// The elements must be those of another list.
    CLWRAP_DETAIL_COMMAND void append(const T* first, const T* last) {
        CLWRAP_ASSERT(first == last || last <= begin() || first >= end());
        for (; first != last; ++first) push_back(*first);
    }
    CLWRAP_DETAIL_COMMAND void insert(const T* position, T value) {
        const auto index = static_cast<std::size_t>(position - begin());
        CLWRAP_ASSERT(index <= size_);
        push_back(static_cast<T&&>(value));
        alignas(T) char added[sizeof(T)];
        move_elements(added, at(size_ - 1), 1, sizeof(T), relocation<T>);
        move_elements(data() + index + 1, data() + index, size_ - 1 - index, sizeof(T), relocation<T>);
        move_elements(data() + index, added, 1, sizeof(T), relocation<T>);
    }
    CLWRAP_DETAIL_COMMAND void assign(std::size_t count, T value) {
        clear();
        resize(count, value);
    }

    CLWRAP_DETAIL_INLINE void pop_back() noexcept {
        CLWRAP_ASSERT(size_ != 0);
        keep_elements(size_ - 1, sizeof(T), relocation<T>);
    }
    CLWRAP_DETAIL_INLINE void clear() noexcept { keep_elements(0, sizeof(T), relocation<T>); }
    CLWRAP_DETAIL_COMMAND void erase(const T* position) noexcept {
        T* const gap = at(static_cast<std::size_t>(position - begin()));
        [[maybe_unused]] const T erased = static_cast<T&&>(*gap);  // Its destructor may use this list.
        gap->~T();
        move_elements(gap, gap + 1, static_cast<std::size_t>(end() - gap - 1), sizeof(T), relocation<T>);
        --size_;
    }
    /// Removes the elements that `unwanted` accepts, and keeps the order of the others.
    template <class Predicate>
    CLWRAP_DETAIL_COMMAND void erase_if(const Predicate& unwanted) {
        std::size_t kept = 0;
        for (std::size_t i = 0; i < size_; ++i) {
            if (unwanted(*at(i))) continue;
            if (kept != i) *at(kept) = static_cast<T&&>(*at(i));
            ++kept;
        }
        keep_elements(kept, sizeof(T), relocation<T>);
    }

    CLWRAP_DETAIL_COMMAND void resize(std::size_t count, T value) {
        keep_elements(count, sizeof(T), relocation<T>);
        while (size_ < count) push_back(value);
    }
    CLWRAP_DETAIL_COMMAND void resize(std::size_t count) {
        keep_elements(count, sizeof(T), relocation<T>);
        while (size_ < count) emplace_back();
    }
    CLWRAP_DETAIL_COMMAND void reserve(std::size_t count) { reserve_elements(count, sizeof(T), relocation<T>); }
    CLWRAP_DETAIL_INLINE void swap(List& other) noexcept { swap_memory(other); }

private:
    CLWRAP_DETAIL_INLINE T* at(std::size_t index) const noexcept {
        CLWRAP_ASSERT(index < size_);
        return static_cast<T*>(first_) + index;
    }
};

// NOLINTEND(bugprone-sizeof-expression)

}  // namespace detail
CLWRAP_NAMESPACE_END
