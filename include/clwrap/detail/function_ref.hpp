#pragma once

#include <utility>

#include "clwrap/detail/config.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

template <class Signature>
class FunctionRef;

/// A reference to a function object, which must outlive it. It lets a function that is no template take a lambda,
/// and never allocates.
template <class Return, class... Parameters>
class FunctionRef<Return(Parameters...)> {
public:
    template <class Function>
    CLWRAP_DETAIL_INLINE FunctionRef(const Function& function) noexcept
        : function_(&function), call_([](const void* target, Parameters... given) -> Return {
              return (*static_cast<const Function*>(target))(std::forward<Parameters>(given)...);
          }) {}

    CLWRAP_DETAIL_INLINE Return operator()(Parameters... given) const {
        return call_(function_, std::forward<Parameters>(given)...);
    }

private:
    const void* function_;
    Return (*call_)(const void*, Parameters...);
};

/// A function that lies in the same executable or shared library as the code of the user's type `T`.
template <class T>
void code_beside() {}

}  // namespace detail
CLWRAP_NAMESPACE_END
