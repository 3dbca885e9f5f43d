#pragma once

#include <mutex>

#include "clwrap/detail/function_ref.hpp"
#include "clwrap/detail/ref.hpp"
#include "clwrap/impl/base/list.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// The living objects of one type, without owning them: each removes itself before it is destroyed. A shared library
/// with hidden visibility has a registry of its own.
template <class T>
class Registry {
public:
    /// Never freed, since the user's static objects may end last.
    static Registry& instance() {
        static auto* const registry = new Registry;
        return *registry;
    }

    void add(T* object) {
        const std::lock_guard<std::mutex> lock(mutex_);
        objects_.push_back(object);
    }

    void remove(const T* object) noexcept {
        const std::lock_guard<std::mutex> lock(mutex_);
        objects_.erase_if([&](const T* each) { return each == object; });
    }

    /// The first object that `wanted` accepts; null if there is none. No other object gains an owner, so none can come
    /// to be destroyed on the caller's thread.
    Ref<T> find(FunctionRef<bool(T&)> wanted) {
        const std::lock_guard<std::mutex> lock(mutex_);
        for (T* object : objects_) {
            if (!wanted(*object) || !object->try_add_owner()) continue;
            Ref<T> found = object;
            object->remove_owner();
            return found;
        }
        return {};
    }

private:
    std::mutex mutex_;
    List<T*> objects_;
};

}  // namespace detail
CLWRAP_IMPL_END
