#pragma once

#include <mutex>
#include <vector>

#include "clwrap/impl/base/ref.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

/// The living objects of one kind. It does not own them: each removes itself in its destructor.
class Roster {
public:
    /// Never freed, since static objects of the user's may end last.
    template <class Kind>
    static Roster& of() {
        static auto* const roster = new Roster;
        return *roster;
    }

    void add(Counted* object) {
        const std::lock_guard<std::mutex> lock(mutex_);
        objects_.push_back(object);
    }

    void remove(const Counted* object) noexcept {
        const std::lock_guard<std::mutex> lock(mutex_);
        for (Counted*& entry : objects_) {
            if (entry != object) continue;
            entry = objects_.back();
            return objects_.pop_back();
        }
    }

    /// Those that have an owner, and so are neither being made nor destroyed.
    std::vector<Ref<Counted>> living() {
        std::vector<Ref<Counted>> all;  // Outlives the lock, since dropping an object comes back here.
        const std::lock_guard<std::mutex> lock(mutex_);
        for (Counted* object : objects_) {
            all.emplace_back();
            if (!object->try_acquire()) {
                all.pop_back();
                continue;
            }
            all.back() = object;
            object->release();
        }
        return all;
    }

private:
    std::mutex mutex_;
    std::vector<Counted*> objects_;
};

}  // namespace detail
CLWRAP_NAMESPACE_END
