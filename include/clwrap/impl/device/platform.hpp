#pragma once

#include <string>
#include <vector>

#include "clwrap/impl/device/device.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

/// The devices that could be listed, and a line for each thing that could not.
struct Survey {
    std::vector<Device> devices;
    std::string problems;
    std::size_t platforms = 0;
};

inline std::vector<cl_platform_id> list_platforms(std::string& problems) {
    if (!driver_problem().empty()) {
        append(problems, {"\n  no OpenCL library could be opened; tried ", driver_problem()});
        return {};
    }
    cl_uint count = 0;
    cl_int code = driver().GetPlatformIDs(0, nullptr, &count);
    std::vector<cl_platform_id> ids(code == CL_SUCCESS ? count : 0);
    if (!ids.empty()) code = driver().GetPlatformIDs(count, ids.data(), nullptr);
    if (code == CL_SUCCESS) return ids;
    if (code != newer::platform_not_found)
        append(problems, {"\n  listing the platforms failed: ", error_message(code)});
    return {};
}

inline void survey_platform(cl_platform_id platform, DeviceType type, Survey& survey) {
    // CL_DEVICE_TYPE_ALL leaves out custom devices before 3.0, and includes them in some drivers.
    bool found = false;
    cl_int problem = CL_SUCCESS;
    for (const cl_device_type bits : {cl_device_type{CL_DEVICE_TYPE_ALL}, cl_device_type{CL_DEVICE_TYPE_CUSTOM}}) {
        cl_uint count = 0;
        cl_int code = driver().GetDeviceIDs(platform, bits, 0, nullptr, &count);
        std::vector<cl_device_id> ids(code == CL_SUCCESS ? count : 0);
        if (!ids.empty()) code = driver().GetDeviceIDs(platform, bits, count, ids.data(), nullptr);
        if (code != CL_SUCCESS) {
            if (bits == CL_DEVICE_TYPE_ALL && code != CL_DEVICE_NOT_FOUND) problem = code;
            continue;
        }
        for (cl_device_id id : ids) {
            bool known = false;
            for (const Device& device : survey.devices) known = known || device.native() == id;
            if (known) continue;
            const Ref<DeviceState> state = new DeviceState(id);
            found = true;
            if (state->status != CL_SUCCESS) {
                problem = state->status;
            } else if (type == DeviceType::any || type == state->type) {
                survey.devices.push_back(Internals::make<Device>(state));
            }
        }
    }
    if (found && problem == CL_SUCCESS) return;
    append(survey.problems, {"\n  platform '", InfoReader(platform).text(CL_PLATFORM_NAME), "'"});
    append(survey.problems, {problem == CL_SUCCESS ? " has no device" : join({" failed: ", error_message(problem)})});
}

inline Survey survey_devices(DeviceType type) {
    Survey survey;
    for (cl_platform_id platform : list_platforms(survey.problems)) {
        ++survey.platforms;
        survey_platform(platform, type, survey);
    }
    return survey;
}

}  // namespace detail

/// One installed driver.
class Platform {
public:
    /// Wraps `native`. Platforms are not counted, so this is the same as adopt().
    static Platform retain(cl_platform_id native) {
        detail::require_native(native);
        return Platform(native);
    }
    /// Wraps `native`.
    static Platform adopt(cl_platform_id native) { return retain(native); }
    /// The platform that `device` belongs to.
    static Platform of(const Device& device) { return Platform(detail::Internals::state(device).platform); }
    /// The OpenCL handle.
    cl_platform_id native() const noexcept { return id_; }

    /// The driver's name.
    std::string name() const { return info<std::string>(CL_PLATFORM_NAME); }
    /// The maker's name.
    std::string vendor() const { return info<std::string>(CL_PLATFORM_VENDOR); }
    /// The OpenCL version as the driver words it.
    std::string version() const { return info<std::string>(CL_PLATFORM_VERSION); }
    /// Whether the platform lists exactly this extension.
    bool has_extension(std::string_view extension) const {
        return detail::has_word(info<std::string>(CL_PLATFORM_EXTENSIONS), extension);
    }
    /// Any other `CL_PLATFORM_...` value; see Device::info().
    template <class T>
    T info(cl_platform_info what) const {
        return detail::query<T>(id_, what);
    }
    /// The platform's devices of one type; empty if it has none, or fails.
    std::vector<Device> devices(DeviceType type = DeviceType::any) const {
        detail::Survey survey;
        detail::survey_platform(id_, type, survey);
        return std::move(survey.devices);
    }
    /// An extension's function, as the pointer type `Function`. Throws UnsupportedError if there is none.
    /// Some drivers give an address for anything, so ask Device::has_extension() first.
    template <class Function>
    Function extension_function(const std::string& function) const {
        void* const address = detail::driver().GetExtensionFunctionAddressForPlatform(id_, function.c_str());
        if (address == nullptr) {
            detail::throw_or_abort(UnsupportedError(CL_INVALID_OPERATION,
                                           detail::join({"platform '", name(), "' has no function ", function})));
        }
        return reinterpret_cast<Function>(address);
    }

    /// Whether both are the same platform.
    friend bool operator==(const Platform& a, const Platform& b) noexcept { return a.id_ == b.id_; }
    /// Whether they are different platforms.
    friend bool operator!=(const Platform& a, const Platform& b) noexcept { return a.id_ != b.id_; }

private:
    explicit Platform(cl_platform_id id) noexcept : id_(id) {}

    cl_platform_id id_;
};

/// Every installed platform; empty when there is no driver.
inline std::vector<Platform> platforms() {
    std::string problems;
    std::vector<Platform> all;
    for (cl_platform_id id : detail::list_platforms(problems)) all.push_back(Platform::retain(id));
    return all;
}

/// The devices of one type on all platforms, in the drivers' order. A platform that fails is passed over.
inline std::vector<Device> devices(DeviceType type = DeviceType::any) { return detail::survey_devices(type).devices; }

CLWRAP_NAMESPACE_END
