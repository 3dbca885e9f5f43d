#pragma once

#include "clwrap/detail/config.hpp"

CLWRAP_COMMAND_BEGIN
namespace detail {

template <class Signature>
class FunctionRef;

/// A reference to a function object, which must outlive it. It lets a function that is no template take a lambda,
/// and never allocates.
template <class Return, class... Parameters>
class FunctionRef<Return(Parameters...)> {
public:
    template <class Function>
    CLWRAP_DETAIL_INLINE FunctionRef(const Function& function) noexcept : function_(&function), call_(call<Function>) {}

    CLWRAP_DETAIL_INLINE Return operator()(Parameters... given) const {
        return call_(function_, static_cast<Parameters&&>(given)...);
    }

private:
    template <class Function>
    static Return call(const void* function, Parameters... given) {
        return (*static_cast<const Function*>(function))(static_cast<Parameters&&>(given)...);
    }

    const void* function_;
    Return (*call_)(const void*, Parameters...);
};

/// A function that lies in the same executable or shared library as the code of the user's type `T`.
template <class T>
void code_beside() {}

}  // namespace detail
CLWRAP_COMMAND_END
