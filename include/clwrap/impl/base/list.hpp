#pragma once

#include <cstddef>
#include <initializer_list>
#include <new>
#include <utility>

#include "clwrap/detail/config.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// The implementation's growable array, with the members of `std::vector` that it needs, under the same names.
///
/// Every file of a header-only program compiles the implementation, which has some ninety element types. For each,
/// `std::vector` brings about seventy functions, and those together were most of the compiler's work.
template <class T>
class List {
public:
    List() noexcept = default;
    explicit List(std::size_t count) : List() { resize(count); }
    List(std::size_t count, const T& value) : List() { assign(count, value); }
    List(const T* first, const T* last) : List() { append(first, last); }
    List(std::initializer_list<T> values) : List(values.begin(), values.end()) {}
    List(const List& other) : List(other.begin(), other.end()) {}
    List(List&& other) noexcept { swap(other); }
    List& operator=(List other) noexcept {
        swap(other);
        return *this;
    }
    ~List() {
        if (first_ != nullptr) destroy_all();
    }

    T* data() noexcept { return first_; }
    const T* data() const noexcept { return first_; }
    T* begin() noexcept { return first_; }
    const T* begin() const noexcept { return first_; }
    T* end() noexcept { return first_ + size_; }
    const T* end() const noexcept { return first_ + size_; }
    T& operator[](std::size_t index) noexcept { return first_[index]; }
    const T& operator[](std::size_t index) const noexcept { return first_[index]; }
    T& front() noexcept { return first_[0]; }
    const T& front() const noexcept { return first_[0]; }
    T& back() noexcept { return first_[size_ - 1]; }
    const T& back() const noexcept { return first_[size_ - 1]; }
    std::size_t size() const noexcept { return size_; }
    std::size_t capacity() const noexcept { return capacity_; }
    bool empty() const noexcept { return size_ == 0; }

    /// `value` is taken by value, so it may be a copy of an element.
    CLWRAP_DETAIL_NOINLINE T& push_back(T value) {
        if (size_ == capacity_) reserve(2 * size_ + 2);
        ::new (static_cast<void*>(first_ + size_)) T(static_cast<T&&>(value));
        return first_[size_++];
    }
    T& emplace_back() { return push_back(T()); }
    void append(const T* first, const T* last) {
        for (; first != last; ++first) push_back(*first);
    }
    void insert(const T* position, T value) {
        const auto index = static_cast<std::size_t>(position - first_);
        push_back(static_cast<T&&>(value));
        for (std::size_t i = size_ - 1; i > index; --i) std::swap(first_[i], first_[i - 1]);
    }
    void assign(std::size_t count, T value) {
        clear();
        resize(count, value);
    }

    void pop_back() noexcept { first_[--size_].~T(); }
    void erase(T* position) noexcept {
        for (; position + 1 != end(); ++position) *position = static_cast<T&&>(position[1]);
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
        constexpr std::size_t element_size = sizeof(T);  // NOLINT(bugprone-sizeof-expression): T may be a handle
                                                         // A request that overflows becomes one that cannot be met.
        T* const larger =
            static_cast<T*>(::operator new(count > PTRDIFF_MAX / element_size ? PTRDIFF_MAX : count * element_size));
        for (std::size_t i = 0; i < size_; ++i) ::new (static_cast<void*>(larger + i)) T(static_cast<T&&>(first_[i]));
        const std::size_t size = size_;
        destroy_all();
        first_ = larger;
        size_ = size;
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
    CLWRAP_DETAIL_NOINLINE void destroy_all() noexcept {
        clear();
        ::operator delete(first_);
    }

    T* first_ = nullptr;
    std::size_t size_ = 0, capacity_ = 0;
};

}  // namespace detail
CLWRAP_IMPL_END
