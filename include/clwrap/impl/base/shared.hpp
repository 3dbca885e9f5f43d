#pragma once

#include <utility>

#include "clwrap/impl/base/error.hpp"
#include "clwrap/impl/base/ref.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

/// The door through which clwrap's own code reaches the state of a public object.
struct Internals {
    template <class Object>
    static auto& state(const Object& object) {
        return object.state();
    }
    template <class Object, class... Parts>
    static Object make(Parts&&... parts) {
        return Object(std::forward<Parts>(parts)...);
    }
};

[[noreturn]] inline void fail_empty(const char* kind) {
    throw_error(CL_INVALID_OPERATION, {"this ", kind, " is empty: it was moved from, or never given a value"});
}

/// Base of the public handles: a copy shares `State`, and an empty one reports its use.
template <class State>
class Shared {
public:
    /// False for an object that was moved from or default-constructed.
    explicit operator bool() const noexcept { return static_cast<bool>(state_); }

protected:
    Shared() noexcept = default;
    explicit Shared(Ref<State> state) noexcept : state_(std::move(state)) {}

    State& state() const {
        if (!state_) fail_empty(State::kind);
        return *state_;
    }

    Ref<State> state_;

private:
    friend struct Internals;
};

}  // namespace detail
CLWRAP_NAMESPACE_END
