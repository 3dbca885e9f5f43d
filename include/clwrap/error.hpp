#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include "clwrap/detail/config.hpp"

CLWRAP_NAMESPACE_BEGIN

/// Every failure that clwrap reports. `what()` tells what was tried, on what, and why it failed.
class CLWRAP_DETAIL_VISIBLE Error : public std::runtime_error {
public:
    /// An error with an OpenCL code and a complete message.
    Error(cl_int code, const std::string& message) : std::runtime_error(message), code_(code) {}
    /// The driver's code, or the one that is closest where clwrap found the fault itself.
    cl_int code() const noexcept { return code_; }

private:
    cl_int code_;
};

/// No device matches, or there is no driver.
class CLWRAP_DETAIL_VISIBLE NoDeviceError : public Error {
public:
    using Error::Error;
};

/// An argument, a size or a range is wrong.
class CLWRAP_DETAIL_VISIBLE ArgumentError : public Error {
public:
    using Error::Error;
};

/// The device lacks a feature.
class CLWRAP_DETAIL_VISIBLE UnsupportedError : public Error {
public:
    using Error::Error;
};

/// The name of an OpenCL code, such as `"CL_INVALID_VALUE"`; `"CL_UNKNOWN_ERROR"` for an unlisted one.
std::string_view error_name(cl_int code) noexcept;

/// The name, the number and the meaning of an OpenCL code. An unlisted code keeps its number.
std::string error_message(cl_int code);

CLWRAP_NAMESPACE_END
