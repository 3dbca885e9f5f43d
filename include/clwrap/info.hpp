#pragma once

#include "clwrap/detail/query.hpp"

CLWRAP_NAMESPACE_BEGIN

/// The questions to the driver that Platform, Device, Context, Queue, Event, Buffer, Image, Sampler, Program and
/// Kernel inherit. Each takes the queries of its own `clGet...Info`; an Event also `CL_PROFILING_...`, and an Image
/// also `CL_MEM_...`. Errors name the query.
template <class Object>
class InfoQueries {
public:
    /// The answer to a query of OpenCL 3.0 or earlier, in the type that the specification gives it:
    /// `device.info<CL_DEVICE_MAX_CLOCK_FREQUENCY>()`. Text is a `std::string`, a list a `std::vector`, and an object
    /// its native handle, without a reference.
    template <cl_uint what>
    auto info() const {
        return info<detail::AnswerTo<what, Object::first_query, Object::last_query>>(what);
    }
    /// The answer to any query, such as a vendor's, as a number, a struct, `bool`, `std::string` or `std::vector`.
    /// Throws ArgumentError if `T` has the wrong size.
    template <class T>
    T info(cl_uint what) const {
        T answer{};
        detail::throw_if(ask(what, answer));
        return answer;
    }
    /// The first info() without throwing, for a query that a driver may lack.
    template <cl_uint what>
    auto try_info() const {
        return try_info<detail::AnswerTo<what, Object::first_query, Object::last_query>>(what);
    }
    /// The second info() without throwing.
    template <class T>
    Result<T> try_info(cl_uint what) const {
        return detail::attempt_answer<T>([&](T& answer) { return ask(what, answer); });
    }

protected:
    // `Object` has info_source(), first_query and last_query. It may hide this, to change what the driver has said.
    template <class T>
    void amend_answer(cl_uint /*what*/, T& /*answer*/) const noexcept {}

private:
    template <class T>
    detail::Failure ask(cl_uint what, T& answer) const {
        const Object& object = static_cast<const Object&>(*this);
        detail::Failure failed = detail::try_query(object.info_source(), what, answer);
        if (!failed) object.amend_answer(what, answer);
        return failed;
    }
};

CLWRAP_NAMESPACE_END
