#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <new>
#include <utility>

#include "clwrap/detail/config.hpp"
#include "clwrap/impl/base/assertion.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Raw memory for `count` elements of `size` bytes. A request that overflows becomes one that cannot be met.
inline void* allocate_elements(std::size_t count, std::size_t size) {
    return ::operator new(count > PTRDIFF_MAX / size ? PTRDIFF_MAX : count * size);
}

/// The implementation's growable array, with the members of `std::vector` that it needs, and a few searches.
///
/// Every file of a header-only program compiles the implementation, which has some ninety element types. For each,
/// `std::vector` would bring about seventy functions, which together are more work for the compiler than all the rest.
template <class T>
class List {
public:
    CLWRAP_DETAIL_INLINE List() noexcept = default;
    explicit List(std::size_t count) : List() { resize(count); }
    List(std::size_t count, const T& value) : List() { assign(count, value); }
    List(const T* first, const T* last) : List() { append(first, last); }
    List(std::initializer_list<T> values) : List(values.begin(), values.end()) {}
    List(const List& other) : List(other.begin(), other.end()) {}
    List(List&& other) noexcept : first_(other.first_), size_(other.size_), capacity_(other.capacity_) {
        other.first_ = nullptr;
        other.size_ = other.capacity_ = 0;
    }
    List& operator=(List other) noexcept {
        swap(other);
        return *this;
    }
    ~List() {
        for (std::size_t i = size_; i != 0; --i) first_[i - 1].~T();
        ::operator delete(first_);
    }

    CLWRAP_DETAIL_INLINE T* data() noexcept { return first_; }
    CLWRAP_DETAIL_INLINE const T* data() const noexcept { return first_; }
    CLWRAP_DETAIL_INLINE T* begin() noexcept { return first_; }
    CLWRAP_DETAIL_INLINE const T* begin() const noexcept { return first_; }
    CLWRAP_DETAIL_INLINE T* end() noexcept { return first_ + size_; }
    CLWRAP_DETAIL_INLINE const T* end() const noexcept { return first_ + size_; }
    CLWRAP_DETAIL_INLINE T& operator[](std::size_t index) noexcept { return *at(index); }
    CLWRAP_DETAIL_INLINE const T& operator[](std::size_t index) const noexcept { return *at(index); }
    CLWRAP_DETAIL_INLINE T& front() noexcept { return *at(0); }
    CLWRAP_DETAIL_INLINE const T& front() const noexcept { return *at(0); }
    CLWRAP_DETAIL_INLINE T& back() noexcept { return *at(size_ - 1); }
    CLWRAP_DETAIL_INLINE const T& back() const noexcept { return *at(size_ - 1); }
    CLWRAP_DETAIL_INLINE std::size_t size() const noexcept { return size_; }
    CLWRAP_DETAIL_INLINE std::size_t capacity() const noexcept { return capacity_; }
    CLWRAP_DETAIL_INLINE bool empty() const noexcept { return size_ == 0; }

    /// The first element that `wanted` accepts; null if there is none.
    template <class Predicate>
    const T* find_if(const Predicate& wanted) const {
        for (const T& element : *this) {
            if (wanted(element)) return &element;
        }
        return nullptr;
    }
    bool contains(const T& value) const {
        for (const T& element : *this) {
            if (element == value) return true;
        }
        return false;
    }

    /// `value` is taken by value, so it may be a copy of an element.
    CLWRAP_DETAIL_NOINLINE T& push_back(T value) {
        if (size_ == capacity_) reserve(2 * size_ + 2);
        ::new (static_cast<void*>(first_ + size_)) T(static_cast<T&&>(value));
        return first_[size_++];
    }
    T& emplace_back() { return push_back(T()); }
    /// The elements must be those of another list.
    void append(const T* first, const T* last) {
        CLWRAP_ASSERT(first == last || last <= begin() || first >= end());
        for (; first != last; ++first) push_back(*first);
    }
    void insert(const T* position, T value) {
        const auto index = static_cast<std::size_t>(position - first_);
        CLWRAP_ASSERT(index <= size_);
        push_back(static_cast<T&&>(value));
        for (std::size_t i = size_ - 1; i > index; --i) std::swap(first_[i], first_[i - 1]);
    }
    void assign(std::size_t count, T value) {
        clear();
        resize(count, value);
    }

    void pop_back() noexcept {
        CLWRAP_ASSERT(size_ != 0);
        first_[--size_].~T();
    }
    void erase(const T* position) noexcept {
        for (T* to = at(static_cast<std::size_t>(position - first_)); to + 1 != end(); ++to)
            *to = static_cast<T&&>(to[1]);
        pop_back();
    }
    /// Removes the elements that `unwanted` accepts, and keeps the order of the others.
    template <class Predicate>
    void erase_if(const Predicate& unwanted) {
        std::size_t kept = 0;
        for (std::size_t i = 0; i < size_; ++i) {
            if (unwanted(first_[i])) continue;
            if (kept != i) first_[kept] = static_cast<T&&>(first_[i]);
            ++kept;
        }
        while (size_ > kept) pop_back();
    }
    void clear() noexcept {
        while (size_ != 0) pop_back();
    }

    void resize(std::size_t count, T value) {
        while (size_ > count) pop_back();
        while (size_ < count) push_back(value);
    }
    void resize(std::size_t count) {
        while (size_ > count) pop_back();
        while (size_ < count) emplace_back();
    }
    void reserve(std::size_t count) {
        if (count <= capacity_) return;
        // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a handle
        T* const larger = static_cast<T*>(allocate_elements(count, sizeof(T)));
        for (T *from = first_, *to = larger; from != first_ + size_; ++from, ++to) {
            static_assert(noexcept(T(static_cast<T&&>(*from))), "a failed move would lose elements");
            ::new (static_cast<void*>(to)) T(static_cast<T&&>(*from));
            from->~T();
        }
        ::operator delete(first_);
        first_ = larger;
        capacity_ = count;
    }
    void swap(List& other) noexcept {
        T* const first = first_;
        first_ = other.first_;
        other.first_ = first;
        std::swap(size_, other.size_);
        std::swap(capacity_, other.capacity_);
    }

private:
    CLWRAP_DETAIL_INLINE T* at(std::size_t index) const noexcept {
        CLWRAP_ASSERT(index < size_);
        return first_ + index;
    }

    T* first_ = nullptr;
    std::size_t size_ = 0, capacity_ = 0;
};

}  // namespace detail
CLWRAP_IMPL_END
