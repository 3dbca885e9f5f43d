#pragma once

// Handles and their reference counts. One mutex guards all of the layer's state.

#include <cstring>
#include <deque>
#include <memory>
#include <mutex>
#include <unordered_set>
#include <vector>

#include "pocl.hpp"

namespace worst_case {

inline std::mutex layer_mutex;
inline cl_icd_dispatch dispatch_table{};
inline thread_local const char* current_call = "";

/// Lets go of layer_mutex for a scope.
struct Unlocked {
    Unlocked() { layer_mutex.unlock(); }
    Unlocked(const Unlocked&) = delete;
    Unlocked& operator=(const Unlocked&) = delete;
    ~Unlocked() { layer_mutex.lock(); }
};

struct Object;

/// What a cl_mem, a cl_event and the others point to. It outlasts its object, so that a later use is noticed.
struct Handle {
    const cl_icd_dispatch* dispatch = &dispatch_table;
    std::shared_ptr<Object> object;
};

/// An object lives on after its last release for as long as commands need it, but its handle is then no longer good.
struct Object {
    Object() = default;
    Object(const Object&) = delete;
    Object& operator=(const Object&) = delete;
    virtual ~Object() = default;
    virtual void on_last_release() {}

    Handle* handle = nullptr;
    cl_uint references = 0;
    std::shared_ptr<Object> owner;  // What it retains by the specification: its context, program or parent buffer.
};

struct Handles {
    std::unordered_set<const void*> all;
    std::deque<Handle*> released;  // The oldest first.
};

inline Handles& handles() {
    static auto* const only = new Handles;
    return *only;
}

template <class Kind>
typename Kind::Native native(const std::shared_ptr<Kind>& object) {
    return object ? reinterpret_cast<typename Kind::Native>(object->handle) : nullptr;
}

/// Gives `object` its handle and its first reference. A handle serves again only long after its release.
template <class Kind>
typename Kind::Native publish(const std::shared_ptr<Kind>& object, const std::shared_ptr<Object>& owner) {
    constexpr std::size_t kept_released = 16384;
    if (handles().released.size() > kept_released) {
        object->handle = handles().released.front();
        handles().released.pop_front();
    } else {
        object->handle = new Handle;
        handles().all.insert(object->handle);
    }
    object->handle->object = object;
    object->references = 1;
    object->owner = owner;
    if (owner) ++owner->references;
    return native(object);
}

inline void drop_reference(Object& object) {
    if (--object.references != 0) return;
    const std::shared_ptr<Object> kept = std::move(object.handle->object);
    handles().released.push_back(object.handle);
    object.on_last_release();
    if (object.owner) drop_reference(*object.owner);
}

inline void report_released(const char* kind) {
    if (happens(Behaviour::released_objects)) fail_run(std::string(current_call) + " uses a released " + kind);
}

template <class Kind>
std::shared_ptr<Kind> get(typename Kind::Native given) {
    require(handles().all.count(given) != 0, Kind::invalid);
    const std::shared_ptr<Object>& object = reinterpret_cast<Handle*>(given)->object;
    if (!object) report_released(Kind::name);
    std::shared_ptr<Kind> found = std::dynamic_pointer_cast<Kind>(object);
    require(found != nullptr, Kind::invalid);
    return found;
}

template <class Kind>
void retain(typename Kind::Native given) {
    ++get<Kind>(given)->references;
}

template <class Kind>
void release(typename Kind::Native given) {
    drop_reference(*get<Kind>(given));
}

/// The last three arguments of a clGet...Info call.
struct Answer {
    std::size_t room;
    void* value;
    std::size_t* needed;

    void bytes(const void* data, std::size_t size) const {
        require(value == nullptr || room >= size, CL_INVALID_VALUE);
        if (value != nullptr && size != 0) std::memcpy(value, data, size);
        if (needed != nullptr) *needed = size;
    }
    void text(const std::string& words) const { bytes(words.c_str(), words.size() + 1); }
    template <class Value>
    void one(Value number) const {
        bytes(&number, sizeof(Value));  // NOLINT(bugprone-sizeof-expression): handles are pointers
    }
    template <class Value>
    void list(const std::vector<Value>& values) const {
        bytes(values.data(), values.size() * sizeof(Value));  // NOLINT(bugprone-sizeof-expression): likewise
    }
};

}  // namespace worst_case
