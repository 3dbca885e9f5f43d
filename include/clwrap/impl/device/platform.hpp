#pragma once

#include <atomic>
#include <cstddef>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "clwrap/impl/base/list.hpp"
#include "clwrap/impl/device/device_state.hpp"

CLWRAP_IMPL_BEGIN

namespace detail {

/// The devices that could be listed, and a line for each thing that could not.
struct Survey {
    List<Device> devices;
    std::string problems;
    std::size_t platforms = 0;
};

inline std::atomic<bool> all_devices_were_listed{false};

/// Lets one thread at a time list platforms or devices, until all have been listed once. Drivers set their devices up
/// in the first such call, and meanwhile PoCL gives other threads none, or some that are half made.
inline std::unique_lock<std::mutex> lock_first_survey() {
    // Never freed, since the user's static objects may end last.
    static auto* const mutex = new std::mutex;
    return all_devices_were_listed.load() ? std::unique_lock<std::mutex>() : std::unique_lock<std::mutex>(*mutex);
}

inline List<cl_platform_id> list_platforms(std::string& problems) {
    const std::unique_lock<std::mutex> lock = lock_first_survey();
    if (!driver_problem().empty()) {
        append(problems, {"\n  no OpenCL library could be opened; tried ", driver_problem()});
        return {};
    }
    cl_uint count = 0;
    cl_int code = driver().GetPlatformIDs(0, nullptr, &count);
    List<cl_platform_id> ids(code == CL_SUCCESS ? count : 0);
    if (!ids.empty()) code = driver().GetPlatformIDs(count, ids.data(), nullptr);
    if (code == CL_SUCCESS) return ids;
    if (code != newer::platform_not_found)
        append(problems, {"\n  listing the platforms failed: ", error_message(code)});
    return {};
}

inline void survey_platform(cl_platform_id platform, DeviceType type, Survey& survey) {
    const std::unique_lock<std::mutex> lock = lock_first_survey();
    // CL_DEVICE_TYPE_ALL leaves out custom devices before 3.0, and includes them in some drivers.
    bool found = false;
    cl_int problem = CL_SUCCESS;
    for (const cl_device_type bits : {cl_device_type{CL_DEVICE_TYPE_ALL}, cl_device_type{CL_DEVICE_TYPE_CUSTOM}}) {
        cl_uint count = 0;
        cl_int code = driver().GetDeviceIDs(platform, bits, 0, nullptr, &count);
        List<cl_device_id> ids(code == CL_SUCCESS ? count : 0);
        if (!ids.empty()) code = driver().GetDeviceIDs(platform, bits, count, ids.data(), nullptr);
        if (code != CL_SUCCESS && code != CL_DEVICE_NOT_FOUND && bits == CL_DEVICE_TYPE_ALL) problem = code;
        if (code != CL_SUCCESS) continue;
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
    append(survey.problems, {"\n  platform '", InfoReader(platform).text(CL_PLATFORM_NAME), "'",
                             problem == CL_SUCCESS ? " has no device" : join({" failed: ", error_message(problem)})});
}

inline Survey survey_devices(DeviceType type) {
    Survey survey;
    for (cl_platform_id platform : list_platforms(survey.problems)) {
        ++survey.platforms;
        survey_platform(platform, type, survey);
    }
    if (survey.platforms != 0) all_devices_were_listed = true;
    return survey;
}

}  // namespace detail

CLWRAP_API Platform Platform::retain(cl_platform_id native) {
    detail::require_native(native);
    return Platform(native);
}

CLWRAP_API Platform Platform::adopt(cl_platform_id native) { return retain(native); }

CLWRAP_API Platform Platform::of(const Device& device) { return Platform(detail::Internals::state(device).platform); }

CLWRAP_API std::string Platform::name() const { return info<std::string>(CL_PLATFORM_NAME); }

CLWRAP_API std::string Platform::vendor() const { return info<std::string>(CL_PLATFORM_VENDOR); }

CLWRAP_API std::string Platform::version() const { return info<std::string>(CL_PLATFORM_VERSION); }

CLWRAP_API bool Platform::has_extension(std::string_view extension) const {
    return detail::has_word(info<std::string>(CL_PLATFORM_EXTENSIONS), extension);
}

CLWRAP_API std::vector<Device> Platform::devices(DeviceType type) const {
    detail::Survey survey;
    detail::survey_platform(id_, type, survey);
    return {survey.devices.begin(), survey.devices.end()};
}

CLWRAP_API void* Platform::extension_address(const std::string& function) const {
    void* const address = detail::driver().GetExtensionFunctionAddressForPlatform(id_, function.c_str());
    if (address == nullptr) {
        detail::throw_or_abort(UnsupportedError(CL_INVALID_OPERATION,
                                                detail::join({"platform '", name(), "' has no function ", function})));
    }
    return address;
}

CLWRAP_API std::vector<Platform> platforms() {
    std::string problems;
    std::vector<Platform> all;
    for (cl_platform_id id : detail::list_platforms(problems)) all.push_back(Platform::retain(id));
    return all;
}

CLWRAP_API std::vector<Device> devices(DeviceType type) {
    const detail::Survey survey = detail::survey_devices(type);
    return {survey.devices.begin(), survey.devices.end()};
}

CLWRAP_IMPL_END
